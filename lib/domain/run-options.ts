import * as z from 'zod';
import { InputError } from '../base/input-error.js';
import { strictObject, validate } from '../base/validate.js';
import { MODES } from './dataset-details.js';
import { MAX_CONCURRENCY } from './matrix.js';
import { CAP_RANGE, MAX_CAP_USD } from './money.js';

export const MAX_CELLS = 200_000;

export const CONCURRENCY_RANGE = `Give a whole number from 1 to ${MAX_CONCURRENCY}.`;

const text = z.string().min(1);
const count = z.number().int().positive();
export const capSchema = z.number().min(0, CAP_RANGE).max(MAX_CAP_USD, CAP_RANGE);
export const concurrencySchema = count.max(MAX_CONCURRENCY, CONCURRENCY_RANGE);
const names = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(',') : value),
  z.array(text).min(1),
);

/** The options of `assay run`, which are also the input of the `matrix` workflow. */
export const runOptionsSchema = strictObject({
  repo: text,
  config: text,
  set: text,
  tier: z.enum(['quick', 'full']),
  full: z.boolean(),
  dataset: text,
  skill: text,
  plugin: text,
  mode: z.enum(MODES),
  data: text,
  only: names,
  except: names,
  limit: count,
  arms: names,
  agents: names,
  models: names,
  reps: count,
  commit: text,
  against: text,
  ablate: z.boolean(),
  components: names,
  skip: names,
  allowServers: names,
  allowNetwork: z.boolean(),
  allowEnv: names,
  budget: capSchema,
  maxCells: count,
  allowPartial: z.boolean(),
  untilDecided: z.boolean(),
  login: z.boolean(),
  yes: z.boolean(),
  failOn: z.enum(['worse', 'undecided']),
  minScore: z.number(),
  maxLoss: z.number(),
  maxCostRatio: z.number(),
  runId: text,
  concurrency: concurrencySchema,
  preflightOnly: z.boolean(),
  judge: z.boolean(),
  behaviours: z.boolean(),
  baseline: z.boolean(),
  baselineReps: count,
  sandbox: z.boolean(),
  detach: z.boolean(),
}).partial();
export type RunOptions = z.infer<typeof runOptionsSchema>;

export function checkCellCount(cells: number): void {
  if (cells <= MAX_CELLS) return;
  throw new InputError(`This run has ${cells} cells, over the limit of ${MAX_CELLS}. Split it.`);
}

/** Checks options that came from `origin`, which an error names. */
export function parseRunOptions(value: unknown, origin: string): RunOptions {
  return validate({ file: origin, value, lineOf: () => undefined }, runOptionsSchema);
}
