/** What would settle an undecided change. */
import { kebabCase, omit } from 'es-toolkit';
import { probit } from 'simple-statistics';
import { known } from '../../../base/lists.js';
import { shellWord } from '../../../base/shell.js';
import { counted } from '../../../base/wording.js';
import { isDryRun } from '../../../domain/model.js';
import { formatUsd, sumUsd } from '../../../domain/money.js';
import type { Plan } from '../../../domain/plan.js';
import { runOptionsSchema, type RunOptions } from '../../../domain/run-options.js';
import { sourceOf } from '../../../sources/table.js';
import type { Comparison } from '../comparisons.js';
import type { RunSummary } from '../run-summary.js';
import type { Limits } from './limits.js';
import { tolerances, type Weighed } from './rule.js';

export interface NextStep {
  /** How many items a run needs in all. Null when this one has only to finish. */
  items: number | null;
  /** What that would cost. Null when no cost was measured. */
  usd: number | null;
  command: string | null;
  text: string;
}

/** A cap needs room above the expected cost, for chance and for the calls in flight. */
const CAP_HEADROOM = 1.25;
/** A run must be this much larger to be worth starting. */
const LEAST_GROWTH = 1.25;
/** The normal quantile for coming under a bound four times in five. */
const FOR_POWER = 0.842;

/** Options that the command for a larger run does not copy. */
const OF_ONE_RUN = [
  'repo',
  'runId',
  'only',
  'limit',
  'budget',
  'maxCells',
  'allowPartial',
  'detach',
  'yes',
  'ablate',
] as const;
const ON_BY_DEFAULT = ['judge', 'behaviours', 'baseline', 'sandbox'];

/** How one change's items vary, and the level of its one-sided bounds. */
export interface BoundNoise {
  deviation: number;
  alpha: number;
}

/**
 * The number of items, n, at which a bound lies within `room` of the mean. Its distance from the mean is about
 * `noise / √n + unseen / n`, which is a quadratic in √n.
 */
function itemsToFit(room: number, { deviation, alpha }: BoundNoise): number | null {
  if (room <= 0) return null;

  const [noise, unseen] = [(probit(1 - alpha) + FOR_POWER) * deviation, -Math.log(alpha)];
  return ((noise + Math.sqrt(noise ** 2 + 4 * room * unseen)) / (2 * room)) ** 2;
}

/** The items at which the change would be decided, if its differences stayed as they are. */
export function itemsNeeded(
  score: Comparison,
  weighed: Weighed,
  limits: Limits,
  margin: number,
  noise: BoundNoise,
): number {
  const { diff } = weighed;
  const { loss, gain } = tolerances(weighed, limits, margin);

  const ways = known([
    score.needed?.items,
    loss === null ? null : itemsToFit(loss + diff, noise),
    gain === null ? null : itemsToFit(gain - diff, noise),
    itemsToFit(Math.min((limits.maxLoss ?? margin) + diff, margin - diff), noise),
  ]);
  const fewest = ways.length > 0 ? Math.min(...ways) : (itemsToFit(margin, noise) ?? 0);
  return Math.ceil(Math.max(fewest, LEAST_GROWTH * score.n));
}

function flagsOf(options: RunOptions): string[] {
  return Object.entries(options).flatMap(([name, value]: [string, RunOptions[keyof RunOptions]]) => {
    const flag = kebabCase(name);
    if (ON_BY_DEFAULT.includes(name)) return value === false ? `--no-${flag}` : [];
    if (value === undefined || value === false) return [];
    if (value === true) return `--${flag}`;

    const words = [value].flat().map((word) => shellWord(String(word)));
    return [`--${flag}`, words.join()];
  });
}

/** A call that broke is charged at its worst case, which says nothing of what the next will cost. */
const usdPerCell = (run: RunSummary) =>
  (sumUsd([run.cost_usd, -run.estimated_usd]) + (run.outside_cost_usd ?? 0)) / run.finished;
const dollarsOrNull = (usd: number) => (usd > 0 ? Math.ceil(100 * usd) / 100 : null);

/** For a run that has cells left. Null for any other. */
export function finishingStep(run: RunSummary): NextStep | null {
  if (run.status === 'complete') return null;

  const left = run.planned - run.finished;
  const usd = dollarsOrNull(left * usdPerCell(run));
  const cap = Math.ceil(Math.max(run.cap_usd ?? 0, run.cost_usd + (usd ?? 0)) * CAP_HEADROOM);
  const command = `assay resume ${run.id}${run.status === 'halted' ? ` --budget ${cap}` : ''}`;
  const rest = `${counted(left, 'cell')} to go${usd === null ? '' : `, about ${formatUsd(usd)}`}`;

  const text =
    run.status === 'running'
      ? `To decide: wait for the run to finish (${rest}). If it was interrupted: ${command}`
      : `To decide: finish the run (${rest}): ${command}`;
  return { items: null, usd, command, text };
}

/** A new run like this one, on `items` items. */
export function largerRun(plan: Plan, run: RunSummary, limits: Limits, items: number): NextStep {
  const usd = dollarsOrNull(usdPerCell(run) * items * plan.groups.length * plan.reps);
  const planned = runOptionsSchema.safeParse(plan.options).data ?? {};
  const { need, before, options, command: own } = sourceOf(plan).enlarge?.(plan.source, items, planned) ?? {};

  const flags = flagsOf({
    ...omit(planned, OF_ONE_RUN),
    ...(planned.limit !== undefined && { limit: items }),
    ...options,
    ...limits,
    ...(usd !== null && { budget: Math.ceil(usd * CAP_HEADROOM) }),
  });
  const again = ['assay', planned.ablate ? 'ablate' : 'run', ...flags].join(' ');
  const command = own ?? known([before, again]).join(' && ');

  const size = `about ${counted(items, 'item')}${usd === null ? '' : `, for about ${formatUsd(usd)}`}`;
  const model = isDryRun(plan.groups) ? 'a real model, and ' : '';
  return {
    items,
    usd,
    command,
    text: `To decide: ${model}${size}. ${need ?? 'With that many'}, run: ${command}`,
  };
}

/** For two runs that are compared. */
export function largerRuns(runs: RunSummary[], items: number): NextStep {
  const usd = dollarsOrNull(
    runs.reduce((total, run) => total + (usdPerCell(run) * run.planned * items) / run.items, 0),
  );
  const text = `To decide: make both runs again on about ${counted(items, 'item')}${usd === null ? '' : `, for about ${formatUsd(usd)}`}.`;
  return { items, usd, command: null, text };
}
