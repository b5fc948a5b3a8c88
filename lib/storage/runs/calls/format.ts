import * as z from 'zod';
import type { Exchange, ModelCall } from '../../../domain/spending-account.js';

const count = z.number().int().nonnegative();

/** A stretch of a call's text, which is its request followed by its response. */
const copySchema = z.tuple([count, count, count]);
export type Copy = [call: number, start: number, length: number];

/** New text, or a copy of text that is already stored. */
export type Piece = string | Copy;

/** A call with its bodies, as they were sent and received. */
export type StoredCall = ModelCall & Exchange;

/** Format 1 holds both bodies whole. Format 2 holds the pieces that they are made of. */
export const callFileSchema = z.discriminatedUnion('schema_version', [
  z.looseObject({ schema_version: z.literal(1), request: z.string(), response: z.string() }),
  z.looseObject({
    schema_version: z.literal(2),
    pieces: z.array(z.union([z.string(), copySchema])),
    requestLength: count,
    /** Of the text that the pieces make. */
    crc32: count,
  }),
]);
export type CallFile = z.infer<typeof callFileSchema>;

export function callKey(prefix: string, number: number): string {
  return `${prefix}/${number}.json.gz`;
}
