import { known } from '../../base/lists.js';
import { counted, shortListOf } from '../../base/wording.js';
import type { Pair } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import type { GroupCells } from './cells.js';
import type { Comparison } from './comparisons.js';
import { pairsOnFirstAttempts } from './first-attempts.js';
import type { GroupReport } from './groups.js';
import { findRegressions, type Regression } from './regressions.js';

function replacementWarning({ name, retried, metrics }: GroupReport): string | null {
  if (!retried) return null;

  const [now, first] = [metrics.score?.mean, retried.first_score].map(
    (score) => score?.toFixed(2) ?? 'nothing',
  );
  return `Retries replaced ${counted(retried.cells, 'failed cell')} of ${name}, which scores ${now}, and ${first} on first attempts.`;
}

function verdictWarning(comparisons: Comparison[]): string | null {
  const leads = comparisons.filter(({ headline, first_verdict: first }) => headline && first !== null);
  if (leads.length === 0) return null;

  const changes = leads
    .filter(({ verdict, first_verdict: first }) => first !== verdict)
    .map(
      ({ a, b, verdict, first_verdict: first }) => `${a} against ${b} is ${String(first)}, not ${verdict}`,
    );
  if (changes.length === 0) return 'First attempts give the same verdict.';
  return `First attempts give another verdict: ${changes.join('; ')}.`;
}

function regressionWarning(plan: Plan, pairs: Pair<GroupCells>[]): string | null {
  const describe = ({ a, item }: Regression) => `${a} regressed on ${item}`;
  const remaining = new Set(findRegressions(plan, pairs).map(describe));
  const removed = findRegressions(plan, pairsOnFirstAttempts(pairs))
    .map(describe)
    .filter((regression) => !remaining.has(regression));

  return removed.length > 0 ? `On first attempts, ${shortListOf(removed)}.` : null;
}

/** Retrying failed cells until they pass can only raise a score, so a report says what it did to the result. */
export function retryWarnings(
  plan: Plan,
  pairs: Pair<GroupCells>[],
  groups: GroupReport[],
  comparisons: Comparison[],
): string[] {
  return known([
    ...groups.map(replacementWarning),
    verdictWarning(comparisons),
    regressionWarning(plan, pairs),
  ]);
}
