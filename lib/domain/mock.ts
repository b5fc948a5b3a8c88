import * as z from 'zod';

/** A tool that gives a fixed reply in place of a real server's. */
const mockToolSchema = z.object({
  /** May hold `{{input.<field>}}` and `{{file:<path>}}`. */
  reply: z.string(),
  isError: z.boolean(),
  /** By field of the input: a type's name, a `/pattern/`, a value, or a list of values. */
  expect: z.record(z.string(), z.unknown()),
  /** The files that the reply may name, by path. */
  files: z.record(z.string(), z.string()),
  description: z.string().optional(),
  inputSchema: z.record(z.string(), z.unknown()).optional(),
});
export type MockTool = z.infer<typeof mockToolSchema>;

/** By server, and then by tool. */
export const mocksSchema = z.record(z.string(), z.record(z.string(), mockToolSchema));
export type Mocks = z.infer<typeof mocksSchema>;
