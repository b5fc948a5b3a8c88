import { f1, ratio } from '../grading/retrieval.js';

/** Kendall's tau-b of two rankings of the same members. With a single member they cannot disagree. */
function tauB(ranks: readonly [number, number][]): number {
  let agreement = 0;
  let untiedInFirst = 0;
  let untiedInSecond = 0;

  ranks.forEach(([first, second], index) => {
    for (const [otherFirst, otherSecond] of ranks.slice(index + 1)) {
      agreement += Math.sign(first - otherFirst) * Math.sign(second - otherSecond);
      untiedInFirst += Number(first !== otherFirst);
      untiedInSecond += Number(second !== otherSecond);
    }
  });
  return ranks.length === 1 ? 1 : ratio(agreement, Math.sqrt(untiedInFirst * untiedInSecond));
}

/**
 * Upstream's measures of an ordering. `matches` gives, for each line of the answer, the place in the rubric
 * of the event that it names, from 1, or null. An event counts for the first line that names it.
 */
export function eventOrder(
  lines: readonly string[],
  matches: readonly (number | null)[],
  eventCount: number,
) {
  const events = Array.from({ length: eventCount }, (_, index) => index + 1);
  const given = lines.map((line, index) => {
    const event = matches[index] ?? null;
    return event !== null && matches.indexOf(event) === index ? event : line;
  });

  const members = [...new Set([...events, ...given])];
  const rankIn = (list: readonly (string | number)[], member: string | number) =>
    list.lastIndexOf(member) + 1 || members.length + 1;
  const tauNorm = (tauB(members.map((member) => [rankIn(events, member), rankIn(given, member)])) + 1) / 2;

  const matched = given.filter((member) => typeof member === 'number').length;
  const eventF1 = f1({ precision: ratio(matched, lines.length), recall: matched / eventCount });
  return { tau_norm: tauNorm, event_f1: eventF1, tau_times_f1: tauNorm * eventF1 };
}
