import type { Mark } from '../checklist.js';
import { finalClaims, isPutForward } from './mark-list.js';
import { indexesOf, isOfKey, type MemberClaim } from './members.js';
import type { Passage } from './passage.js';
import { right, wrong } from './verdict.js';

const ARROW = /^[^\p{L}\d]*(?:\([^()]*\)[^\p{L}\d]*)?(?:→|-+>|=>|⟶|⇒|➜|➔|↓| > |└)[^\p{L}\d]*$/u;
/** A comment at the end of a line of a diagram. */
const REMARK = / +(?:#|\/\/) [^\n]{0,200}(?=\n)/g;
const BACK_ARROW = /←|<-/;

const gapOf = (passage: Passage, a: MemberClaim, b: MemberClaim) =>
  passage.lower.slice(a.mention.end, b.mention.start).replace(REMARK, '');

/** The runs of mentions that arrows join. */
function arrowRuns(passage: Passage, claims: MemberClaim[]): MemberClaim[][] {
  const runs: MemberClaim[][] = [];

  for (const [place, claim] of claims.entries()) {
    const previous = claims[place - 1];
    if (previous && ARROW.test(gapOf(passage, previous, claim))) runs.at(-1)?.push(claim);
    else runs.push([claim]);
  }
  return runs.filter((run) => run.length > 1);
}

/** Whether the sentence goes on from the step before, as it does past `x` in "`a` reads `x` and calls `b`". */
function isBranch({ words }: Passage, { context, series }: MemberClaim): boolean {
  return (
    series.length === 1 &&
    words.has('and', context.after, 'start') &&
    /^ \S+ (?:then )?\w+s §/.test(context.after)
  );
}

/** Puts steps in the order in which they are taken: in "`a` reaches `c` through `b`", `b` comes before `c`. */
function inOrderTaken(steps: MemberClaim[]): MemberClaim[] {
  const place = steps.findIndex(
    ({ context, series }) =>
      series.length === 1 && /\breaches $/.test(context.before) && /^ (?:through|via) §/.test(context.after),
  );
  const [goal, means] = [steps[place], steps[place + 1]];
  return goal && means ? steps.toSpliced(place, 1).toSpliced(place + means.series.length, 0, goal) : steps;
}

/** Whether prose links each step to the next, whichever way round it tells each link. */
function isLinked(passage: Passage, steps: MemberClaim[], last: number): boolean {
  const links = steps.slice(1).flatMap((step, place) => {
    const previous = steps[place] ?? step;
    const [from = 0, to = 0] = [previous.mention.index, step.mention.index];
    if (from === to || previous.context.sentence.start !== step.context.sentence.start) return [];

    const isReversed = passage.words.has('reversed', gapOf(passage, previous, step));
    return [isReversed ? { from: to, to: from } : { from, to }];
  });
  const linked = new Set(links.filter(({ from, to }) => to === from + 1).map(({ to }) => to));
  return linked.size >= Math.max(2, last - 1) && links.every(({ from, to }) => from < to);
}

/** The mentions that make up the chain: a run of arrows that has the most of it, or else those of the prose. */
function stepsOf(passage: Passage, claims: MemberClaim[]): MemberClaim[] {
  const { words } = passage;
  const named = indexesOf(claims).size;
  const runs = arrowRuns(passage, claims);
  const whole =
    runs.length === 1
      ? runs.filter((run) => run.length > 2 || indexesOf(run).size >= named - 2)
      : runs.filter((run) => run.length > 2);
  const introduces =
    (cue: 'now' | 'also') =>
    ([first]: MemberClaim[]) =>
      words.has(cue, `${first?.context.lead ?? ''} ${first?.context.before ?? ''}`);
  const isFirm = (run: MemberClaim[]) => !run[0]?.isAside && !run[0]?.isGuess && !introduces('also')(run);
  const run = whole.findLast(introduces('now')) ?? whole.find(isFirm) ?? whole[0];
  if (run) return run;

  // The places of the first step, and of the step by which the answer has named all that it names.
  const start = claims.findIndex(isOfKey);
  const complete = claims.findIndex((_, place) => indexesOf(claims.slice(0, place + 1)).size === named);

  return claims.filter((claim, place) => {
    if (isOfKey(claim)) return true;

    const isBetween =
      place > start &&
      place < complete &&
      !claim.context.isInBrackets &&
      !claim.isAside &&
      !isBranch(passage, claim);
    const isLastStep =
      place === complete + 1 &&
      claim.context.sentence.start === claims[complete]?.context.sentence.start &&
      !claim.context.isInBrackets &&
      !words.has('is', claim.context.clauseBefore, 'end');
    return isBetween || isLastStep || isPutForward(passage, claim, claims);
  });
}

/** Leaves out an opening that only repeats the question's two ends, as in "From a to d, the chain is…". */
function withoutRestatedEnds(order: number[], last: number): number[] {
  const [first, second] = order;
  const restates =
    last > 1 &&
    order.length > 2 &&
    first !== second &&
    [first, second].every((index) => index === 0 || index === last);
  return restates ? order.slice(2) : order;
}

/** Reads an answer that must give a chain's members in order. `given` says which of them the question names. */
export function markSteps(passage: Passage, claims: MemberClaim[], given: boolean[]): Mark {
  const last = given.length - 1;
  // A bracket holds a remark on a step, and would break a run of arrows.
  const final = finalClaims(claims).filter(
    ({ mention, context, series }) =>
      mention.index !== undefined || !context.isInBrackets || series.length > 1,
  );
  if (arrowRuns(passage, final).some(([first]) => first?.isAlternative))
    return wrong('it gives several chains');

  const steps = stepsOf(passage, final);
  if (!steps.every(isOfKey)) return wrong('the chain has a step that is not in the key');

  const written = withoutRestatedEnds(
    inOrderTaken(steps).map(({ mention }) => mention.index ?? 0),
    last,
  );
  const isNeeded = (index: number) => !given[index] || (index > 0 && index < last);
  const missing = given.filter((_, index) => isNeeded(index) && !written.includes(index)).length;
  if (missing > 0) return wrong(`the chain lacks ${missing} of its steps`);

  const stopsShort = written[0] === 0 && !written.includes(last) && arrowRuns(passage, steps).length > 0;
  const isBrokenOff = claims.some(
    ({ isDenied, mention, context }) =>
      isDenied &&
      mention.index === last &&
      !written.includes(last) &&
      !passage.words.has('partial', `${context.before} ${context.after}`),
  );
  if (stopsShort || isBrokenOff) return wrong('the chain does not reach its end');

  const gaps = steps.slice(1).map((step, place) => gapOf(passage, steps[place] ?? step, step));
  const isBackwards = gaps.some((gap) => BACK_ARROW.test(gap) || passage.words.has('reversed', gap));
  // Prose may name the question's two ends anywhere, so two or more steps between them settle the order alone.
  const between = written.filter(isNeeded);
  const isProse =
    gaps.some((gap) => /\p{L}{3}/u.test(gap)) && !isBackwards && arrowRuns(passage, steps).length === 0;
  const order = [...new Set(isProse && new Set(between).size > 1 ? between : written)];
  const runs = (direction: number) =>
    order.every((index, place) => place === 0 || (index - (order[place - 1] ?? 0)) * direction > 0);

  const isAllBackwards = isBackwards && gaps.slice(0, order.length - 1).every((gap) => !ARROW.test(gap));
  const isInOrder = runs(isAllBackwards ? -1 : 1) || isLinked(passage, steps, last);
  return isInOrder ? right('the right chain') : wrong('the chain is in another order');
}
