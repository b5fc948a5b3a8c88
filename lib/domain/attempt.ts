import * as z from 'zod';
import { outcomes } from './outcome.js';
import { observationSchema } from './row.js';
import { transcriptSchema } from './transcript.js';

/** The end of an attempt. It is written once, so a superseded agent can never overwrite its successor's verdict. */
export const attemptSchema = observationSchema.extend({
  schema_version: z.literal(1),
  attempt: z.number(),
  outcome: z.enum([...outcomes, 'interrupted']),
  /** Set when the fault will hit every other cell too. */
  stop: z.enum(['auth', 'quota']).nullable().default(null),
  /** Why, for an attempt that was answered all the same. */
  stop_reason: z.string().nullable().default(null),
  /** The provider asked it to slow down. */
  rate_limited: z.boolean().default(false),
  transcript: transcriptSchema.default([]),
  /** What the agent changed, as a binary git patch in base64. */
  patch: z.string().nullable().default(null),
  workflow_run: z.string().nullable().default(null),
});
export type Attempt = z.infer<typeof attemptSchema>;
