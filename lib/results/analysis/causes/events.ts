/** Things that happen in more of one group's cells than the other's. */
import { maxBy, uniq } from 'es-toolkit';
import { groupBy, sortedBy } from '../../../base/lists.js';
import type { Row } from '../../../domain/row.js';
import { TAG, tagsOf, toolUseOf } from '../cell-tags.js';
import {
  cellsWith,
  contrast,
  inOrder,
  observation,
  ofCells,
  type Cause,
  type Observation,
  type Sides,
} from './cause.js';
import { differingIn, givesTool, type Difference } from './differences.js';

/** Shares of cells that differ by less than this are not named. */
const LEAST_GAP = 0.05;
/** Shares that differ by this much are named even when chance could explain it. */
const PLAIN_GAP = 0.5;
const MOST_OF_A_KIND = 3;

interface CellEvent {
  kind: Cause['kind'];
  tag: string;
  /** Worded to come before "in 3 of 4 cells". */
  what: string;
  /** What follows the counts. */
  more?: (rows: Row[]) => string;
}

function commonestMessage(rows: Row[], tool: string): string {
  const messages = rows.flatMap((row) => toolUseOf(row).find((use) => use.tool === tool)?.message ?? []);
  const [message] = maxBy([...groupBy(messages, (text) => text)], ([, same]) => same.length) ?? [];
  return message === undefined ? '' : ` The agent was told: "${message.trim().replace(/\s+/g, ' ')}"`;
}

function eventsIn(rows: Row[], differences: Difference[]): CellEvent[] {
  const uses = rows.flatMap(toolUseOf);
  const toolsOf = (list: typeof uses) => uniq(list.map(({ tool }) => tool));
  const refusal = (tool: string) => (own: Row[]) =>
    differingIn(differences, ['hook', 'settings']) + commonestMessage(own, tool);
  // The use of a tool that only one side has is reported with the differences of the set-ups.
  const isShared = (tool: string) => !differences.some((each) => givesTool(each, tool));

  return [
    ...uniq(rows.flatMap((row) => row.tools_denied ?? [])).map((tool): CellEvent => {
      return { kind: 'denial', tag: TAG.denied(tool), what: `${tool} was denied`, more: refusal(tool) };
    }),
    ...uniq(rows.map(({ outcome }) => outcome))
      .filter((outcome) => outcome !== 'ok')
      .map((outcome): CellEvent => ({
        kind: 'failure',
        tag: TAG.ended(outcome),
        what: `The attempt ended as ${outcome}`,
      })),
    { kind: 'cut_off', tag: TAG.cutOff, what: 'A reply was cut off at the output limit' },
    ...toolsOf(uses.filter(({ errors }) => errors > 0)).map((tool): CellEvent => {
      return { kind: 'error', tag: TAG.error(tool), what: `${tool} gave an error`, more: refusal(tool) };
    }),
    ...toolsOf(uses)
      .filter(isShared)
      .map((tool): CellEvent => ({ kind: 'tool', tag: TAG.called(tool), what: `${tool} was called` })),
  ];
}

export function eventObservations(sides: Sides, differences: Difference[]): Observation[] {
  const found = eventsIn([...sides.a.cells, ...sides.b.cells], differences).flatMap(
    ({ kind, tag, what, more }) => {
      const shares = contrast(sides, (row) => Number(tagsOf(row).includes(tag)));
      const gap = shares ? Math.abs(shares.meanA - shares.meanB) : 0;
      if (!shares || gap < (shares.isSteady ? LEAST_GAP : PLAIN_GAP)) return [];

      const [often, seldom] = inOrder(sides, shares);
      const [rows, others] = [cellsWith(often, tag), cellsWith(seldom, tag)];
      const text = `${what} in ${ofCells(rows, often)} of ${often.name}, and in ${others.length > 0 ? ofCells(others, seldom) : 'none'} of ${seldom.name}.${more?.(rows) ?? ''}`;
      return { gap, seen: observation(kind, text, rows, { group: often.name, tag }) };
    },
  );

  const widestFirst = sortedBy(found, ({ gap }) => -gap).map(({ seen }) => seen);
  return widestFirst.filter(
    (seen, index) =>
      widestFirst.slice(0, index).filter(({ kind }) => kind === seen.kind).length < MOST_OF_A_KIND,
  );
}
