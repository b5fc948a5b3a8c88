import * as z from 'zod';

const offset = z.number().int().nonnegative();

const snippetSchema = z.object({
  file_path: z.string(),
  /** Half-open, in code points. A byte-order mark is character 0. */
  span: z.tuple([offset, offset]),
  answer: z.string(),
});

export const keySchema = z.array(snippetSchema).min(1);
