import { contentText, countOf, isObject, objectOf, textOf, type JsonObject } from '../../../../base/json.js';
import type { DetailedUsage, ServedReply, Serving } from '../../codec.js';
import type { Message, ToolDefinition } from '../../conversation.js';
import { readParts, writeParts } from './calling.js';
import { field, listField } from './fields.js';

const MODEL_PATH =
  /^\/v1(?:beta|alpha)?\/models\/([^/]+):(generateContent|streamGenerateContent|countTokens)$/;

const STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  402: 'FAILED_PRECONDITION',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
};

function readResult({ id, name, response }: JsonObject): Message {
  const { output, error } = objectOf(response);
  const text = textOf(output ?? error) || JSON.stringify(response ?? {});
  return { role: 'tool', callId: textOf(id), name: textOf(name), text, isError: error !== undefined };
}

function readContent(content: JsonObject): Message[] {
  const parts = listField(content, 'parts');
  if (content.role === 'model') return [{ role: 'assistant', ...readParts(parts) }];

  const results = parts
    .map((part) => field(part, 'functionResponse'))
    .filter(isObject)
    .map(readResult);
  const text = contentText(parts);
  return text ? [...results, { role: 'user', text }] : results;
}

function readTool(declaration: JsonObject): ToolDefinition {
  return {
    name: textOf(declaration.name),
    description: textOf(declaration.description),
    parameters: objectOf(field(declaration, 'parametersJsonSchema') ?? declaration.parameters),
  };
}

function writeUsage({ input, cacheRead, cacheWrite, output, reasoning = 0 }: DetailedUsage): JsonObject {
  const prompt = input + cacheRead + cacheWrite;
  return {
    promptTokenCount: prompt,
    cachedContentTokenCount: cacheRead,
    candidatesTokenCount: output - reasoning,
    thoughtsTokenCount: reasoning,
    totalTokenCount: prompt + output,
  };
}

function writeChunk(reply: ServedReply, parts: JsonObject[], finishReason?: string): JsonObject {
  return {
    candidates: [{ index: 0, content: { role: 'model', parts }, finishReason }],
    usageMetadata: reply.usage ? writeUsage(reply.usage) : undefined,
    modelVersion: reply.model,
    responseId: reply.id,
  };
}

const finishReason = ({ truncated }: ServedReply) => (truncated ? 'MAX_TOKENS' : 'STOP');

export const serving: Serving = {
  endpoint(path) {
    const [, model, method] = MODEL_PATH.exec(path) ?? [];
    if (model === undefined) return null;

    return {
      action: method === 'countTokens' ? 'count' : 'generate',
      model: new URLSearchParams(`model=${model}`).get('model') ?? model,
      stream: method === 'streamGenerateContent',
    };
  },

  readRequest: (body) => ({
    system: contentText(listField(objectOf(field(body, 'systemInstruction')), 'parts')),
    messages: listField(body, 'contents').flatMap(readContent),
    tools: listField(body, 'tools')
      .flatMap((tool) => listField(tool, 'functionDeclarations'))
      .map(readTool),
    maxOutputTokens: countOf(field(objectOf(field(body, 'generationConfig')), 'maxOutputTokens')),
  }),

  writeReply: (reply) => writeChunk(reply, writeParts(reply), finishReason(reply)),

  /** Each chunk has the usage so far. */
  writeStream(reply) {
    const begun = { ...reply, usage: reply.usage && { ...reply.usage, output: 0, reasoning: 0 } };
    return [
      { data: writeChunk(begun, writeParts(reply)) },
      { data: writeChunk(reply, [{ text: '' }], finishReason(reply)) },
    ];
  },

  writeTokenCount: (tokens) => ({ totalTokens: tokens }),
  writeError: (code, message) => ({ error: { code, message, status: STATUSES[code] ?? 'INTERNAL' } }),
};
