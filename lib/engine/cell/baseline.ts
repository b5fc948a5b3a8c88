import { median } from 'es-toolkit';
import * as z from 'zod';
import { contentKey } from '../../base/hash.js';
import { known } from '../../base/lists.js';
import { NO_BASELINE, type Baseline } from '../../domain/cell-steps.js';
import { isRedoneOnResume } from '../../domain/outcome.js';
import { observationSchema } from '../../domain/row.js';
import { inputTokens } from '../../domain/usage.js';
import { getJson } from '../../storage/store/store.js';
import { execute } from './execute.js';
import type { Cell } from './open-run.js';

const ONE_WORD = 'Reply with the single word "ready". Do not use any tool.';
/** A sample that fails this often is stored as unknown, or every later cell would pay for another try. */
const MOST_TRIES = 3;

const sampleSchema = z.object({
  schema_version: z.literal(1),
  tokens: z.number().nullable(),
  source: observationSchema.shape.token_source,
  error: z.string().nullable(),
});
type Sample = z.infer<typeof sampleSchema>;

class SampleDeferred extends Error {}

function sampleKeys({ run, identity: { arm, agent, model } }: Cell, samples: number): string[] {
  const group = contentKey([arm, agent, model]);
  return Array.from({ length: samples }, (_, index) => run.key(`shared/floor-${group}-${index + 1}.json`));
}

async function measure(cell: Cell, key: string, tries: number): Promise<void> {
  const job = {
    prompt: ONE_WORD,
    produces: 'answer' as const,
    spender: { attempt: 0, purpose: 'baseline' as const },
  };
  const { outcome, stop, observation } = await execute(cell, job);
  const { usage, token_source: source, error } = observation;

  const mayRetryLater = outcome === 'halted' || stop !== null || tries < MOST_TRIES;
  if (isRedoneOnResume(outcome) && mayRetryLater) throw new SampleDeferred(error ?? outcome);

  const tokens = usage && source !== 'unmeasured' && !isRedoneOnResume(outcome) ? inputTokens(usage) : null;
  await cell.run.store.create(
    key,
    JSON.stringify({ schema_version: 1, tokens, source, error } satisfies Sample),
  );
}

function unmeasured(reason: string): Baseline {
  return { tokens: null, note: `The baseline could not be measured: ${reason}` };
}

function baselineOf(samples: Sample[]): Baseline {
  const measured = samples.find(({ tokens }) => tokens !== null);
  if (!measured) return unmeasured(samples[0]?.error ?? 'no usage was reported');

  return { tokens: median(known(samples.map(({ tokens }) => tokens))), source: measured.source };
}

/** The baseline if nothing is left to measure; otherwise null. */
export async function storedBaseline(cell: Cell, samples = cell.plan.baselineReps): Promise<Baseline | null> {
  if (samples === 0) return NO_BASELINE;
  if (!cell.plan.models[cell.identity.model]) return { tokens: null, note: 'The agent has no model.' };

  const found = await Promise.all(
    sampleKeys(cell, samples).map((key) => getJson(cell.run.store, key, sampleSchema)),
  );
  return found.includes(null) ? null : baselineOf(known(found));
}

/** The median of a few one-word attempts under the arm's real flags, measured once for each group. */
export async function measureBaseline(cell: Cell, samples = cell.plan.baselineReps): Promise<Baseline> {
  const stored = await storedBaseline(cell, samples);
  if (stored) return stored;

  const found: Sample[] = [];
  try {
    for (const key of sampleKeys(cell, samples)) {
      const find = () => getJson(cell.run.store, key, sampleSchema);
      found.push(await cell.claims.once(key, find, (tries) => measure(cell, key, tries), cell.signal));
    }
  } catch (error) {
    if (!(error instanceof SampleDeferred)) throw error;
    return unmeasured(error.message);
  }
  return baselineOf(found);
}
