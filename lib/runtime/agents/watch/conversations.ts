import { posix } from 'node:path';
import { objectOf, parseJson, textOf, textsWithin, type JsonObject } from '../../../base/json.js';
import type { ModelCall } from '../../../domain/spending-account.js';
import type { Transcript } from '../../../domain/transcript.js';
import type { ReadRequest } from '../../models/codec.js';
import type { Message } from '../../models/conversation.js';
import { replyIn } from '../../models/reply.js';
import { MAX_OUTPUT_CHARACTERS, subagentNamedBy, type ToolStep } from '../stream/reading.js';

export interface SentRequest extends ReadRequest {
  body: JsonObject;
}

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

/** The steps that some messages of a conversation show. */
export function stepsIn(all: Message[], subagent?: string): Transcript {
  const results = all.filter((message) => message.role === 'tool');

  return all.flatMap((message): Transcript => {
    if (message.role !== 'assistant') return [];

    const calls = message.toolCalls.map(({ id, name: tool, input }): ToolStep => {
      const index = results.findIndex(({ callId }) => callId === id);
      const [result] = index < 0 ? [] : results.splice(index, 1);
      const status = result && !result.isError ? 'ok' : 'error';
      return {
        type: 'tool',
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

function stepsOf({ opening, messages, call, response }: Thread, subagent?: string): Transcript {
  return stepsIn(
    [...messages.slice(opening.length), { role: 'assistant', ...replyIn(call.api, response) }],
    subagent,
  );
}

/** What a request calls the subagent that sent it. Most agents give no name. */
export function subagentNameIn(body: JsonObject): string {
  const turn = objectOf(parseJson(textOf(objectOf(body.client_metadata)['x-codex-turn-metadata'])));
  return posix.basename(textOf(turn.agent_name));
}

/** Whether a call with this input gave a subagent its task. */
export function starts(input: unknown, { name, opening }: Pick<Thread, 'name' | 'opening'>): boolean {
  if (name !== '' && objectOf(input).task_name === name) return true;

  const holdsTask = (text: string) =>
    text.includes(' ') && opening.some((message) => message.text.includes(text));
  return subagentNamedBy(input) !== 'subagent' && textsWithin(input).some(holdsTask);
}

/** Sorts an attempt's calls into the agent's own conversation and those of its subagents. */
export class Conversations {
  private main: { id: string; tools: string } | undefined;
  /** A conversation that has been summarised goes on as another. */
  private readonly own: Thread[] = [];
  private readonly others = new Map<string, Thread>();

  /** Null for the agent's own conversation. */
  subagentThreadOf({ body, messages, tools: offered }: SentRequest): string | null {
    const thread = textOf(objectOf(body.client_metadata).thread_id);
    const reply = messages.findIndex(({ role }) => role !== 'user');
    const id = thread || JSON.stringify(messages.slice(0, reply < 0 ? undefined : reply));
    const tools = offered.map(({ name }) => name).join();
    this.main ??= { id, tools };

    // A summary replaces the opening messages, so without a thread id the agent's own is also known by its tools.
    return id === this.main.id || (!thread && tools === this.main.tools) ? null : id;
  }

  add(call: ModelCall, request: SentRequest, response: string): void {
    const { body, messages } = request;
    const id = this.subagentThreadOf(request);

    if (id === null) {
      const goesOn = messages.length >= (this.own.at(-1)?.messages.length ?? Infinity);
      const earlier = goesOn ? this.own.pop() : undefined;
      this.own.push({ opening: earlier?.opening ?? messages, messages, call, response, name: '' });
      return;
    }

    const name = subagentNameIn(body);
    this.others.set(id, {
      opening: this.others.get(id)?.opening ?? messages,
      messages,
      call,
      response,
      name,
    });
  }

  /** All that the calls show of the agent's own work. */
  ownTranscript(): Transcript {
    return this.own.flatMap((thread) => stepsOf(thread));
  }

  /** The agent's own tool calls, with the results that its model was sent. */
  ownSteps(): ToolStep[] {
    return this.ownTranscript().filter((step) => step.type === 'tool');
  }

  /** The agent's transcript, with each subagent's steps after the call that gave it its task, or else before the reply. */
  weave(transcript: Transcript): Transcript {
    const woven = [...transcript];

    for (const thread of this.others.values()) {
      const index = woven.findLastIndex((step) => step.type === 'tool' && starts(step.input, thread));
      const start = woven[index];
      const name =
        start?.type === 'tool' ? subagentNamedBy(start.input) : thread.name || subagentNamedBy(null);
      const beforeReply = woven.length - Number(woven.at(-1)?.type === 'text');
      woven.splice(index < 0 ? beforeReply : index + 1, 0, ...stepsOf(thread, name));
    }
    return woven;
  }
}
