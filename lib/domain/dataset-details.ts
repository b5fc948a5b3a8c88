import * as z from 'zod';

export const MODES = ['lite', 'full'] as const;
export type Mode = (typeof MODES)[number];

/** What a plan and a record say of a dataset. It holds ids, counts and hashes, and none of its text. */
export const datasetDetailsSchema = z.object({
  mode: z.enum(MODES),
  /** Null when the files came from `--data`. */
  upstream: z.array(z.object({ host: z.string(), repo: z.string(), revision: z.string() })).nullable(),
  /** A hash of every selected question with its key, and of every corpus. */
  manifest_sha256: z.string(),
  /** The size of the selection, before `--only` and `--limit`. */
  n_questions: z.number(),
  corpora: z.array(
    z.object({ id: z.string(), n_documents: z.number(), bytes: z.number(), sha256: z.string() }),
  ),
  /** The licence of some of the dataset's text forbids committing a trace to a repository. */
  restricted: z.boolean(),
});
export type DatasetDetails = z.infer<typeof datasetDetailsSchema>;
