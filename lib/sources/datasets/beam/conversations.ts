import * as z from 'zod';
import type { DataFiles } from '../files/data-files.js';
import { checked, readJson, readParquet } from '../files/read.js';
import { parsePythonLiteral } from './python-literal.js';

export const PROBES_FILE = /^chats\/(\w+)\/(\d+)\/probing_questions\/probing_questions\.json$/;
export const PARQUET_FILE = /^data\/(100K|500K|1M)-[\w-]+\.parquet$/;

const messageSchema = z.object({
  role: z.enum(['user', 'assistant']),
  id: z.coerce.number().int(),
  content: z.string(),
  time_anchor: z.string().nullish(),
});
export type BeamMessage = z.infer<typeof messageSchema>;

const sessionSchema = z
  .object({ turns: z.array(z.array(messageSchema)) })
  .transform(({ turns }) => turns.flat());

/** The 10M size wraps its sessions in objects keyed `plan-<k>`. */
function withoutPlans(chat: unknown): unknown {
  if (!Array.isArray(chat)) return chat;

  return chat.flatMap((entry: unknown) => {
    const isPlans = typeof entry === 'object' && entry !== null && Object.keys(entry)[0]?.startsWith('plan-');
    return isPlans ? (Object.values(entry).flat() as unknown[]) : [entry];
  });
}

const probesSchema = z.record(
  z.string(),
  z.array(
    z.object({
      question: z.string().min(1),
      rubric: z.array(z.string()).min(1),
      source_chat_ids: z.unknown().optional(),
    }),
  ),
);

const parquetRowSchema = z.object({
  conversation_id: z.coerce.string().regex(/^\d+$/),
  chat: z.array(z.array(messageSchema)),
  probing_questions: z
    .string()
    .transform((text, context) => {
      try {
        return parsePythonLiteral(text);
      } catch {
        context.addIssue('this is not a Python literal. Fetch the file again.');
        return z.NEVER;
      }
    })
    .pipe(probesSchema),
});

export interface BeamConversation {
  id: string;
  /** By ability. */
  probes: z.infer<typeof probesSchema>;
  sessions(): Promise<BeamMessage[][]>;
}

const idOf = (size = '', number = '') => (size === '100K' ? `conv${number}` : `${size}-conv${number}`);

/**
 * Reads one conversation in the GitHub layout. Only its chat goes into the corpus, because the plan and profile in
 * the same folder give answers away.
 */
export async function readFolder(files: DataFiles, probesPath: string): Promise<BeamConversation> {
  const [, size, number] = PROBES_FILE.exec(probesPath) ?? [];
  const chatPath = probesPath.replace(PROBES_FILE, 'chats/$1/$2/chat.json');

  return {
    id: idOf(size, number),
    probes: await readJson(await files.get(probesPath), probesSchema),
    sessions: async () =>
      readJson(await files.get(chatPath), z.preprocess(withoutPlans, z.array(sessionSchema))),
  };
}

/** A split of the Hugging Face layout. */
export async function readSplit(files: DataFiles, path: string): Promise<BeamConversation[]> {
  const file = await files.get(path);
  const rows = checked(
    await readParquet(file, Object.keys(parquetRowSchema.shape)),
    z.array(parquetRowSchema),
    file,
  );

  return rows.map((row) => ({
    id: idOf(PARQUET_FILE.exec(path)?.[1], row.conversation_id),
    probes: row.probing_questions,
    sessions: () => Promise.resolve(row.chat),
  }));
}
