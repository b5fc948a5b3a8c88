import { known } from '../../base/lists.js';
import { blocksOf } from '../../domain/blocks.js';
import { parseCellId } from '../../domain/cell-id.js';
import type { Pair } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import {
  countedScore,
  differencesOf,
  itemMeans,
  meanOrNull,
  paired,
  type GroupCells,
  type ScoredCell,
} from './cells.js';
import type { PairedEvidence } from './evidence.js';
import { bettingInterval, bettingP } from './statistics/betting.js';
import {
  ALPHA,
  boundedInterval,
  DIFFERENCE_RANGE,
  SCORE_RANGE,
  type Interval,
} from './statistics/intervals.js';
import { signFlipP } from './statistics/sign-flip.js';

/**
 * The share of `ALPHA` that goes to the betting test (`statistics/betting.ts`), which can be checked after every item
 * of the first repetition. Later repetitions add no new items for that test, so the rest of `ALPHA` is divided among
 * ordinary tests, one at the end of each later repetition (or of the only one).
 */
const BETTING_SHARE = 0.6;

/** An item's figure over its first `reps` repetitions: undefined until they finish, null when none counts. */
type Reader<Figure = number> = (item: string, reps: number) => Figure | null | undefined;
export type Scorer<Cell = ScoredCell> = (cell: Cell) => number | null;

/** How the two sides of a pair are scored, unless a behaviour is compared or missing scores are filled in. */
export const COUNTED_SCORES: [Scorer, Scorer] = [countedScore, countedScore];

function scoreReader<Cell extends ScoredCell>({ byItem }: GroupCells<Cell>, scorer: Scorer<Cell>): Reader {
  return (item, reps) => {
    const cells = (byItem.get(item) ?? []).filter(({ rep }) => rep <= reps);
    return cells.length < reps ? undefined : meanOrNull(cells.map(scorer));
  };
}

/** Reads an item's figure on both sides. It has none until both sides have one. */
export function pairReader<Cell extends ScoredCell>(
  { a, b }: Pair<GroupCells<Cell>>,
  [ofA, ofB]: [Scorer<Cell>, Scorer<Cell>],
): Reader<[number, number]> {
  const [readA, readB] = [scoreReader(a, ofA), scoreReader(b, ofB)];

  return (item, reps) => {
    const [first, second] = [readA(item, reps), readB(item, reps)];
    if (first === undefined || second === undefined) return undefined;
    return first === null || second === null ? null : [first, second];
  };
}

const startingOrders = new WeakMap<Plan, string[]>();

/** The items in the order in which the first repetition starts them. It is fixed before any result. */
export function startingOrder(plan: Plan): string[] {
  const firstBlocks = () => [...blocksOf({ ...plan, reps: 1 })];
  const order = startingOrders.get(plan) ?? firstBlocks().map(([cell = '']) => parseCellId(cell).item);
  startingOrders.set(plan, order);
  return order;
}

/**
 * The values of the items in `order`, up to the first unfinished one. Later items are ignored even if they have
 * finished, because cells that finish early may be the ones that went well, which would bias the test.
 */
export function finishedPrefix<Figure>(order: string[], read: Reader<Figure>, reps: number) {
  const figures: (Figure | null)[] = [];

  for (const item of order) {
    const figure = read(item, reps);
    if (figure === undefined) break;
    figures.push(figure);
  }
  return { values: known<Figure>(figures), isWhole: figures.length === order.length };
}

/** The repetitions at whose end an ordinary test is made. */
function testedReps({ reps }: Plan): number[] {
  return reps === 1 ? [1] : Array.from({ length: reps - 1 }, (_, index) => index + 2);
}

function shareOfEachTest(plan: Plan): number {
  return (1 - BETTING_SHARE) / testedReps(plan).length;
}

/** The strictest threshold in a family of `size` comparisons: a p-value under it is significant by itself. */
export function significanceLevel(plan: Plan, size: number): number {
  return (ALPHA * (plan.untilDecided ? shareOfEachTest(plan) : 1)) / Math.max(1, size);
}

function looksAt(plan: Plan, items: readonly string[], read: Reader) {
  const wanted = new Set(items);
  const order = startingOrder(plan).filter((item) => wanted.has(item));
  const tests = testedReps(plan).map((reps) => finishedPrefix(order, read, reps));

  return {
    bets: finishedPrefix(order, read, 1).values,
    tests: tests.filter(({ isWhole, values }) => isWhole && values.length > 0).map(({ values }) => values),
  };
}

/** The intersection of intervals that divide `ALPHA` among them. It is widened, if need be, to include `estimate`. */
export function intersection(intervals: Interval[], estimate: number): Interval {
  const ends = [Math.max(...intervals.map(([low]) => low)), Math.min(...intervals.map(([, high]) => high))];
  return [Math.min(...ends, estimate), Math.max(...ends, estimate)];
}

function intervalOf(
  plan: Plan,
  looks: ReturnType<typeof looksAt>,
  range: Interval,
  estimate: number,
  alpha = ALPHA,
): Interval {
  const intervals = [
    bettingInterval(looks.bets, range, alpha * BETTING_SHARE),
    ...looks.tests.map((values) => boundedInterval(values, range, alpha * shareOfEachTest(plan))),
  ];
  return intersection(intervals, estimate);
}

/** An interval for a group's mean score that is valid wherever the run stopped. */
export function sequentialInterval(
  plan: Plan,
  group: GroupCells,
  items: readonly string[],
  estimate: number,
) {
  return intervalOf(plan, looksAt(plan, items, scoreReader(group, countedScore)), SCORE_RANGE, estimate);
}

/** Evidence about a difference in score that is valid wherever the run stopped. Null with no item in common. */
export function sequentialEvidence(
  plan: Plan,
  pair: Pair<GroupCells<ScoredCell>>,
  items: readonly string[],
  { scorers = COUNTED_SCORES, alpha = ALPHA } = {},
): PairedEvidence | null {
  const pairs = paired(itemMeans(pair.a, scorers[0]), itemMeans(pair.b, scorers[1]), items);
  const diff = meanOrNull(differencesOf(pairs));
  if (diff === null) return null;

  const read = pairReader(pair, scorers);
  const looks = looksAt(plan, items, (item, reps) => {
    const both = read(item, reps);
    return both && both[0] - both[1];
  });

  const p = Math.min(
    1,
    bettingP(looks.bets, DIFFERENCE_RANGE) / BETTING_SHARE,
    ...looks.tests.map((values) => signFlipP(values) / shareOfEachTest(plan)),
  );
  return { diff, p, ci: intervalOf(plan, looks, DIFFERENCE_RANGE, diff, alpha) };
}
