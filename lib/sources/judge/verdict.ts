import * as z from 'zod';
import { parseJson } from '../../base/json.js';
import { captured } from '../../base/lists.js';
import { withoutThoughts } from '../../runtime/models/thoughts.js';

const CODE_FENCE = /^```[a-z]*[ \t]*\r?\n([\s\S]*?)\r?\n```[ \t]*$/gim;

export type Parsed<T> = { value: T } | { problem: string };

/**
 * Reads a reply that is one JSON value, alone or in the reply's only code fence. It never searches prose,
 * where the judge may be quoting a verdict that the answer itself holds.
 */
export function readVerdict<T>(reply: string, schema: z.ZodType<T>): Parsed<T> {
  // Strip the model's reasoning only if the reply is not already JSON, since a verdict may quote a `</think>` tag.
  const text = (parseJson(reply) === undefined ? withoutThoughts(reply) : reply).trim();
  const fenced = captured(text, CODE_FENCE);
  const value = parseJson(text) ?? (fenced.length === 1 ? parseJson(fenced.join('')) : undefined);
  if (value === undefined) return { problem: 'It is not one JSON value.' };

  const result = schema.safeParse(value);
  return result.success ? { value: result.data } : { problem: z.prettifyError(result.error) };
}
