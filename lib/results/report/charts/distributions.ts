import type { GroupReport } from '../../analysis/groups.js';
import { tag } from '../markup.js';
import {
  AXIS_HEIGHT,
  compact,
  EDGE,
  horizontalAxis,
  label,
  line,
  ROW_HEIGHT,
  rowHeading,
  rowMiddle,
  scaleOf,
  seriesClass,
  WIDTH,
  type Chart,
} from './frame.js';

const BAR = 14;
const LEGEND_STEP = 106;

export function tokenDistributions(groups: GroupReport[]): Chart | null {
  const measured = groups.flatMap(({ name, metrics }, index) => {
    const [least = 0, lower = 0, middle = 0, upper = 0, most = 0] = metrics.total_tokens?.quartiles ?? [];
    return most > 0 ? [{ name, index, least, lower, middle, upper, most }] : [];
  });
  if (measured.length === 0) return null;

  const x = scaleOf([0, Math.max(...measured.map(({ most }) => most))], [EDGE, WIDTH - EDGE]);
  const bottom = measured.length * ROW_HEIGHT + 4;

  const rows = measured.map(({ name, index, least, lower, middle, upper, most }, row) => {
    const y = rowMiddle(row);
    return tag(
      'g',
      { class: seriesClass(index) },
      line('grid', [EDGE, y], [WIDTH - EDGE, y]),
      rowHeading(row, name, `median ${compact(middle)}`),
      line('whisker', [x.at(least), y], [x.at(most), y]),
      tag('rect', {
        class: 'box',
        x: x.at(lower),
        y: y - BAR / 2,
        width: x.at(upper) - x.at(lower),
        height: BAR,
        rx: 2,
      }),
      line('interval', [x.at(middle), y - BAR / 2], [x.at(middle), y + BAR / 2]),
    );
  });

  return {
    name: 'tokens',
    title: 'Tokens',
    caption: 'The box is the middle half of items; the line is their range.',
    height: bottom + AXIS_HEIGHT,
    marks: [horizontalAxis(x, [bottom - 5, bottom], 'Tokens for each item', compact), rows],
  };
}

const BANDS = [
  { kind: 'full', title: 'Scored 1', count: (group: GroupReport) => group.distribution.full },
  { kind: 'partial', title: 'In between', count: (group: GroupReport) => group.distribution.partial },
  { kind: 'nothing', title: 'Scored 0', count: (group: GroupReport) => group.distribution.zero },
  { kind: 'left-out', title: 'Left out', count: ({ cells }: GroupReport) => cells.void + cells.unscored },
];

function bandsOf(group: GroupReport, row: number) {
  const total = BANDS.reduce((sum, { count }) => sum + count(group), 0);
  let x = EDGE;

  return BANDS.filter(({ count }) => count(group) > 0).map(({ kind, title, count }) => {
    const width = (count(group) / total) * (WIDTH - 2 * EDGE);
    const place = { x, y: rowMiddle(row) - BAR / 2, width, height: BAR };
    x += width;
    return tag('rect', { class: `band ${kind}`, ...place }, tag('title', {}, `${title}: ${count(group)}`));
  });
}

export function scoreDistributions(groups: GroupReport[]): Chart | null {
  if (groups.every(({ metrics }) => metrics.score?.n === 0)) return null;

  const bottom = groups.length * ROW_HEIGHT + 20;
  const rows = groups.map((group, row) => [
    rowHeading(row, group.name, BANDS.map(({ count }) => count(group)).join(' / ')),
    bandsOf(group, row),
  ]);
  const legend = BANDS.map(({ kind, title }, index) => [
    tag('rect', {
      class: `band ${kind}`,
      x: EDGE + index * LEGEND_STEP,
      y: bottom - 10,
      width: 12,
      height: 12,
    }),
    label([EDGE + index * LEGEND_STEP + 17, bottom], title),
  ]);

  return {
    name: 'scores',
    title: 'Scores behind the means',
    caption: 'Every finished cell, by what it scored.',
    height: bottom + 12,
    marks: [rows, legend],
  };
}
