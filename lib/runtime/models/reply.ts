import { createParser } from 'eventsource-parser';
import { objectOf, objectsOf, parseJson, textOf, type JsonObject } from '../../base/json.js';
import type { Api } from '../../domain/model.js';
import { readArguments } from './apis/openai.js';
import { CODECS } from './apis/table.js';
import type { AssistantTurn } from './conversation.js';

/** A piece of a streamed tool call. Pieces with one index make one call. */
interface CallPiece {
  index: unknown;
  id?: unknown;
  name?: unknown;
  json?: unknown;
}

function assemble(texts: unknown[], pieces: CallPiece[]): AssistantTurn {
  const toolCalls = [...new Set(pieces.map(({ index }) => index))].map((index) => {
    const own = pieces.filter((piece) => piece.index === index);
    const joined = (field: keyof CallPiece) => own.map((piece) => textOf(piece[field])).join('');
    return { id: joined('id'), name: joined('name'), input: readArguments(joined('json')) };
  });
  return { text: texts.map(textOf).join(''), toolCalls };
}

/** For each API, rebuilds the assistant's turn from the events of a streamed response. */
const FROM_EVENTS: Record<Api, (events: JsonObject[]) => AssistantTurn> = {
  anthropic(events) {
    const pieces = events.flatMap(({ index, content_block: block, delta }): CallPiece[] => {
      const { type, id, name } = objectOf(block);
      const json = objectOf(delta).partial_json;
      return type === 'tool_use' || json !== undefined ? [{ index, id, name, json }] : [];
    });
    return assemble(
      events.map(({ delta }) => objectOf(delta).text),
      pieces,
    );
  },

  'openai-chat'(events) {
    const deltas = events.map(({ choices }) => objectOf(objectsOf(choices)[0]?.delta));
    const pieces = deltas
      .flatMap((delta) => objectsOf(delta.tool_calls))
      .map(({ index, id, function: called }) => ({
        index,
        id,
        name: objectOf(called).name,
        json: objectOf(called).arguments,
      }));
    return assemble(
      deltas.map(({ content }) => content),
      pieces,
    );
  },

  'openai-responses'(events) {
    const output = events.filter(({ type }) => type === 'response.output_item.done').map(({ item }) => item);
    const closing = objectOf(events.at(-1)?.response);
    return CODECS['openai-responses'].calling.readReply(output.length > 0 ? { output } : closing);
  },

  gemini(events) {
    const turns = events.map((event) => CODECS.gemini.calling.readReply(event));
    return {
      text: turns.map(({ text }) => text).join(''),
      toolCalls: turns.flatMap(({ toolCalls }) => toolCalls),
    };
  },
};

/** The model's turn in a stored response, whether it was sent whole or streamed. */
export function replyIn(api: Api, response: string): AssistantTurn {
  const whole = parseJson(response);
  if (Array.isArray(whole)) return FROM_EVENTS[api](objectsOf(whole));
  if (whole !== undefined) return CODECS[api].calling.readReply(objectOf(whole));

  const events: unknown[] = [];
  createParser({ onEvent: ({ data }) => events.push(parseJson(data)) }).feed(`${response}\n\n`);
  return FROM_EVENTS[api](objectsOf(events));
}
