import { posix } from 'node:path';
import { objectOf, parseJson, textOf, textsWithin, type JsonObject } from '../../../base/json.js';
import type { ModelCall } from '../../../domain/spending-account.js';
import type { Transcript } from '../../../domain/transcript.js';
import type { ReadRequest } from '../../models/codec.js';
import type { Message } from '../../models/conversation.js';
import { replyIn } from '../../models/reply.js';
import { MAX_OUTPUT_CHARACTERS, subagentNamedBy } from '../stream/reading.js';

/** A conversation as of its latest call. */
interface Thread {
  /** The messages that it began with, which are its task and perhaps its parent's history. */
  opening: Message[];
  messages: Message[];
  call: ModelCall;
  response: string;
  /** What its requests call it, if anything. */
  name: string;
}

function stepsOf({ opening, messages, call, response }: Thread, subagent: string): Transcript {
  const all: Message[] = [
    ...messages.slice(opening.length),
    { role: 'assistant', ...replyIn(call.api, response) },
  ];
  const results = all.filter((message) => message.role === 'tool');

  return all.flatMap((message): Transcript => {
    if (message.role !== 'assistant') return [];

    const calls = message.toolCalls.map(({ id, name: tool, input }) => {
      const index = results.findIndex(({ callId }) => callId === id);
      const [result] = index < 0 ? [] : results.splice(index, 1);
      const status = result && !result.isError ? ('ok' as const) : ('error' as const);
      return {
        type: 'tool' as const,
        tool,
        input,
        output: result?.text.slice(0, MAX_OUTPUT_CHARACTERS) ?? '',
        status,
        subagent,
      };
    });
    return [...(message.text ? [{ type: 'text' as const, text: message.text, subagent }] : []), ...calls];
  });
}

/** Sorts an attempt's calls into the agent's own conversation and those of its subagents. */
export class Conversations {
  private main: { id: string; tools: string } | undefined;
  private readonly others = new Map<string, Thread>();

  add(
    call: ModelCall,
    { body, messages, tools: offered }: ReadRequest & { body: JsonObject },
    response: string,
  ): void {
    const metadata = objectOf(body.client_metadata);
    const thread = textOf(metadata.thread_id);
    const reply = messages.findIndex(({ role }) => role !== 'user');
    const id = thread || JSON.stringify(messages.slice(0, reply < 0 ? undefined : reply));
    const tools = offered.map(({ name }) => name).join();
    this.main ??= { id, tools };

    // A conversation that has been summarised begins anew.
    const isMain = id === this.main.id || (!thread && tools === this.main.tools);
    if (isMain) return;

    const turn = objectOf(parseJson(textOf(metadata['x-codex-turn-metadata'])));
    const name = posix.basename(textOf(turn.agent_name));
    this.others.set(id, {
      opening: this.others.get(id)?.opening ?? messages,
      messages,
      call,
      response,
      name,
    });
  }

  /** The agent's transcript, with each subagent's steps after the call that gave it its task, or else before the reply. */
  weave(transcript: Transcript): Transcript {
    const woven = [...transcript];

    for (const thread of this.others.values()) {
      const task = thread.opening.map(({ text }) => text).join('\n');
      const index = woven.findLastIndex(
        (step) =>
          step.type === 'tool' &&
          subagentNamedBy(step.input) !== 'subagent' &&
          textsWithin(step.input).some((text) => text.includes(' ') && task.includes(text)),
      );
      const start = woven[index];
      const name = thread.name || subagentNamedBy(start?.type === 'tool' ? start.input : null);
      const beforeReply = woven.length - Number(woven.at(-1)?.type === 'text');
      woven.splice(index < 0 ? beforeReply : index + 1, 0, ...stepsOf(thread, name));
    }
    return woven;
  }
}
