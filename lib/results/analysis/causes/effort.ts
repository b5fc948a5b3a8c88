/** Where one group's extra tokens and turns went. */
import { maxBy, uniq } from 'es-toolkit';
import { known, sortedBy } from '../../../base/lists.js';
import { signed, times, wholeNumber } from '../../../base/wording.js';
import type { Row } from '../../../domain/row.js';
import { toolUseOf } from '../cell-tags.js';
import { tokenSources } from '../metrics.js';
import { contrast, inOrder, observation, type Contrast, type Observation, type Sides } from './cause.js';
import { differingIn, type Difference } from './differences.js';

/** A difference under this share of the lesser figure is not named, nor is a part under this share of the difference. */
const LEAST_SHARE = 0.03;
const LEAST_TURNS = 0.1;

interface Part {
  tokens: number;
  where: string;
  /** A sentence that follows when this is the largest part. */
  more?: string;
}

const gapOf = (figures: Contrast | null) => (figures ? figures.meanA - figures.meanB : 0);
const matters = (figures: Contrast | null, share: number): figures is Contrast =>
  figures !== null &&
  figures.isSteady &&
  Math.abs(gapOf(figures)) > share * Math.min(figures.meanA, figures.meanB);
const openingOf = (row: Row) => row.opening_tokens ?? row.baseline_in_tokens;

/** The tool whose results are longer by most in `a`. */
function longestResults(sides: Sides): string {
  const gaps = uniq(sides.a.cells.flatMap(toolUseOf).map(({ tool }) => tool)).map((tool) => ({
    tool,
    gap: gapOf(contrast(sides, (row) => toolUseOf(row).find((use) => use.tool === tool)?.characters ?? 0)),
  }));
  const longest = maxBy(gaps, ({ gap }) => gap);
  return longest && longest.gap >= 1
    ? ` ${longest.tool} returns ${wholeNumber(longest.gap)} more characters an item.`
    : '';
}

/**
 * Splits the extra input tokens of `a`, which takes more. Every call repeats the opening (instructions and tools), so
 * input is the opening times the number of calls, plus the history.
 */
function inputParts(sides: Sides, differences: Difference[]): Part[] {
  const input = gapOf(contrast(sides, (row) => row.in_tokens));
  const [opening, calls] = [contrast(sides, openingOf), contrast(sides, (row) => row.model_calls)];
  const repeated = contrast(sides, (row) => {
    const tokens = openingOf(row);
    return tokens === null || row.model_calls === null ? null : tokens * row.model_calls;
  });
  if (!opening || !calls || !repeated) return [{ tokens: input, where: 'in input' }];

  const fromLength = gapOf(opening) * calls.meanA;
  const longer = `${wholeNumber(Math.abs(gapOf(opening)))} tokens ${gapOf(opening) > 0 ? 'longer' : 'shorter'}`;
  const sent = differingIn(differences, [
    'instructions',
    'section',
    'document',
    'skill',
    'command',
    'subagent',
    'mcp',
    'plugin',
    'tool',
  ]);
  return [
    { tokens: fromLength, where: `in instructions and tools, which make every call ${longer}`, more: sent },
    { tokens: gapOf(repeated) - fromLength, where: `in ${gapOf(calls) > 0 ? 'more' : 'fewer'} calls` },
    { tokens: input - gapOf(repeated), where: 'in tool results and history', more: longestResults(sides) },
  ];
}

function tokenObservation(sides: Sides, differences: Difference[]): Observation | null {
  const total = contrast(sides, (row) => row.total_tokens);
  const sources = new Set([...tokenSources(sides.a), ...tokenSources(sides.b)]);
  if (sources.size > 1 || !matters(total, LEAST_SHARE)) return null;

  const [a, b] = inOrder(sides, total);
  const extra = Math.abs(gapOf(total));
  const output = { tokens: gapOf(contrast({ a, b }, (row) => row.out_tokens)), where: 'in output' };
  const parts = sortedBy<Part>(
    [...inputParts({ a, b }, differences), output],
    ({ tokens }) => -tokens,
  ).filter(({ tokens }) => Math.abs(tokens) > LEAST_SHARE * extra);

  const ratio = times(Math.max(total.meanA, total.meanB) / Math.min(total.meanA, total.meanB));
  const where = parts.map((part) => `${signed(part.tokens, wholeNumber)} ${part.where}`).join('; ');
  const text = `${a.name} takes ${wholeNumber(extra)} more tokens an item than ${b.name} (${ratio})${where && `: ${where}`}.${parts[0]?.more ?? ''}`;
  return observation(
    'tokens',
    text,
    sortedBy(a.cells, (row) => -(row.total_tokens ?? 0)),
    { group: a.name },
  );
}

function turnObservation(sides: Sides): Observation | null {
  const turns = contrast(sides, (row) => row.num_turns);
  if (!matters(turns, LEAST_TURNS)) return null;

  const [more] = inOrder(sides, turns);
  const text = `${sides.a.name} takes ${turns.meanA.toFixed(1)} turns an item, and ${sides.b.name} ${turns.meanB.toFixed(1)}.`;
  return observation(
    'turns',
    text,
    sortedBy(more.cells, (row) => -(row.num_turns ?? 0)),
    { group: more.name },
  );
}

export function effortObservations(sides: Sides, differences: Difference[]): Observation[] {
  return known([tokenObservation(sides, differences), turnObservation(sides)]);
}
