import * as z from 'zod';
import { disturbanceSchema } from './disturbance.js';
import { stepCheckSchema } from './in-place.js';
import { outcomes } from './outcome.js';
import { observationSchema } from './row.js';
import { transcriptSchema } from './transcript.js';

/** The stored result of an attempt. It is written once, so an agent that was superseded cannot overwrite it. */
export const attemptSchema = observationSchema.extend({
  schema_version: z.literal(1),
  attempt: z.number(),
  outcome: z.enum([...outcomes, 'interrupted']),
  /** Set when the fault will hit every other cell too. `changed` is an agent that is no longer the same. */
  stop: z.enum(['auth', 'quota', 'changed']).nullable().default(null),
  /** The message for `stop`. It is separate from `error` because the attempt may still have been answered. */
  stop_reason: z.string().nullable().default(null),
  /** The provider rate-limited a call of this attempt. */
  rate_limited: z.boolean().default(false),
  /** What the host did during the attempt. With this, an answer stands only if it earns full marks. */
  disturbance: disturbanceSchema.nullable().default(null),
  transcript: transcriptSchema.default([]),
  /** What the agent changed, as a binary git patch in base64. */
  patch: z.string().nullable().default(null),
  /** For work that is checked in place: one for each step that the agent took. */
  checks: z.array(stepCheckSchema).optional(),
  /** What a reader must know about the patch, such as files that it lacks. */
  notes: z.array(z.string()).default([]),
  workflow_run: z.string().nullable().default(null),
});
export type Attempt = z.infer<typeof attemptSchema>;

export type EarlierAttempt = Pick<Attempt, 'disturbance' | 'model_calls'>;

/** A finished attempt that is not stored yet. It is paid for, so it is kept wherever there is room. */
export const heldAttemptSchema = z.object({
  schema_version: z.literal(1),
  attempt: attemptSchema,
  /** The folder whose `workspace` the patch has yet to be taken from. Null for an answer. */
  folder: z.string().nullable(),
});
export type HeldAttempt = z.infer<typeof heldAttemptSchema>;
