import * as z from 'zod';

const maybeText = z.string().nullable();

/** The working tree when a run was planned. Outside git, what only git knows is null. */
export const codeSchema = z.object({
  node_version: z.string(),
  git_commit: maybeText,
  git_describe: maybeText,
  git_dirty: z.boolean().nullable(),
  /** Git's tree hash of the code under test: the `code` folder if just one is named, else the whole commit. */
  subject_tree: maybeText,
  lockfile: maybeText,
  lockfile_sha256: maybeText,
});

export const provenanceSchema = z.object({
  code: codeSchema,
  /** The first few paths that made the tree dirty. */
  dirtyPaths: z.array(z.string()),
  /** Git's tree hash of each `code` folder, by its path. */
  trees: z.record(z.string(), maybeText),
  /** The index of each backend and subject, and whether it was already built. */
  indexes: z.array(
    z.object({
      backend: z.string(),
      subject: z.string(),
      snapshot: z.string(),
      id: z.string(),
      wasBuilt: z.boolean(),
    }),
  ),
});
export type Provenance = z.infer<typeof provenanceSchema>;
