import {
  contentText,
  isObject,
  objectOf,
  objectsOf,
  textOf,
  type JsonObject,
} from '../../../../base/json.js';
import type { Calling } from '../../codec.js';
import { joinTurns, type AssistantTurn, type Message } from '../../conversation.js';
import { thinkingConfig } from './thinking.js';

export function writeParts({ text, toolCalls }: AssistantTurn): JsonObject[] {
  const calls = toolCalls.map(({ id, name, input }) => ({
    functionCall: { id: id || undefined, name, args: input },
  }));
  return text ? [{ text }, ...calls] : calls;
}

/** A call's id is optional here, and is empty when the model gives none. */
export function readParts(parts: JsonObject[]): AssistantTurn {
  const toolCalls = parts
    .map((part) => part.functionCall)
    .filter(isObject)
    .map((call) => ({ id: textOf(call.id), name: textOf(call.name), input: objectOf(call.args) }));

  return { text: contentText(parts.filter((part) => part.thought !== true)), toolCalls };
}

function writeTurn(message: Message): { role: string; parts: JsonObject[] } {
  switch (message.role) {
    case 'user':
      return { role: 'user', parts: [{ text: message.text }] };
    case 'assistant':
      return { role: 'model', parts: message.native ?? writeParts(message) };
    case 'tool': {
      const { callId, name, text, isError } = message;
      const response = isError ? { error: text } : { output: text };
      return { role: 'user', parts: [{ functionResponse: { id: callId || undefined, name, response } }] };
    }
  }
}

export const calling: Calling = {
  path: (model) => `/v1beta/models/${encodeURIComponent(model)}:generateContent`,
  countPath: (model) => `/v1beta/models/${encodeURIComponent(model)}:countTokens`,
  listPath: '/v1beta/models',
  headers: (key) => ({ 'x-goog-api-key': key }),

  writeRequest({ model, system, messages, tools, maxOutputTokens, temperature, effort }) {
    const functionDeclarations = tools?.map(({ name, description, parameters }) => ({
      name,
      description,
      parametersJsonSchema: parameters,
    }));
    return {
      systemInstruction: system ? { parts: [{ text: system }] } : undefined,
      contents: joinTurns(messages.map(writeTurn)),
      tools: functionDeclarations && [{ functionDeclarations }],
      generationConfig: {
        maxOutputTokens,
        temperature,
        thinkingConfig: effort && thinkingConfig(model, effort),
      },
    };
  },

  readReply(body) {
    const candidate = objectOf(objectsOf(body.candidates)[0]);
    const parts = objectsOf(objectOf(candidate.content).parts);
    return { ...readParts(parts), native: parts, truncated: candidate.finishReason === 'MAX_TOKENS' };
  },
};
