import type { GroupReport } from '../../analysis/groups.js';
import type { Interval } from '../../analysis/statistics/intervals.js';
import { tag, type Markup } from '../markup.js';
import {
  AXIS_HEIGHT,
  compact,
  EDGE,
  horizontalAxis,
  label,
  line,
  scaleOf,
  seriesClass,
  text,
  WIDTH,
  type Chart,
} from './frame.js';

const PLOT: { x: Interval; y: Interval } = { x: [46, WIDTH - EDGE], y: [190, 10] };
const LEGEND_LINE = 19;

/**
 * The cost axis uses the first of these that is above 0 for some group. A free model falls back to tokens, then time.
 */
const COSTS = [
  { metric: 'cost_usd', title: 'Dollars for each item', format: (usd: number) => `$${compact(usd)}` },
  { metric: 'total_tokens', title: 'Tokens for each item', format: compact },
  { metric: 'wall_s', title: 'Seconds for each item', format: compact },
];

/** Groups differ in shape as well as colour. */
function marker(index: number, [x, y]: Interval): Markup {
  const shapes = [
    tag('circle', { r: 5.5 }),
    tag('rect', { x: -5, y: -5, width: 10, height: 10 }),
    tag('path', { d: 'M0 -7L7 5H-7Z' }),
    tag('path', { d: 'M0 -7L7 0L0 7L-7 0Z' }),
    tag('path', { d: 'M0 7L7 -5H-7Z' }),
  ];
  return tag(
    'g',
    { class: 'point', transform: `translate(${x.toFixed(1)} ${y.toFixed(1)})` },
    shapes[index % shapes.length],
  );
}

export function scoreAgainstCost(groups: GroupReport[]): Chart | null {
  const axis = COSTS.find(({ metric }) => groups.some(({ metrics }) => (metrics[metric]?.mean ?? 0) > 0));
  if (!axis) return null;

  const points = groups.flatMap(({ name, metrics }, index) => {
    const [score = null, cost = null] = [metrics.score?.mean, metrics[axis.metric]?.mean];
    if (score === null || cost === null) return [];
    const scores: Interval = metrics.score?.ci ?? [score, score];
    const costs: Interval = metrics[axis.metric]?.ci ?? [cost, cost];
    return [{ name, index, score, cost, scores, costs }];
  });
  if (points.length === 0) return null;

  const x = scaleOf([0, Math.max(...points.map(({ costs }) => costs[1]))], PLOT.x);
  const y = scaleOf([Math.min(0, ...points.map(({ scores }) => scores[0])), 1], PLOT.y);
  const legendAt = (row: number) => PLOT.y[0] + AXIS_HEIGHT + 14 + row * LEGEND_LINE;

  const marks = points.map(({ name, index, score, cost, scores, costs }, row) =>
    tag(
      'g',
      { class: seriesClass(index) },
      line('whisker', [x.at(costs[0]), y.at(score)], [x.at(costs[1]), y.at(score)]),
      line('whisker', [x.at(cost), y.at(scores[0])], [x.at(cost), y.at(scores[1])]),
      marker(index, [x.at(cost), y.at(score)]),
      marker(index, [EDGE + 7, legendAt(row) - 4]),
      label([EDGE + 22, legendAt(row)], name),
      text('figure', [WIDTH - EDGE, legendAt(row)], `${score.toFixed(2)} at ${axis.format(cost)}`),
    ),
  );
  const scoreAxis = y.ticks.map((tick) => [
    line('grid', [PLOT.x[0], y.at(tick)], [PLOT.x[1], y.at(tick)]),
    text('figure', [PLOT.x[0] - 7, y.at(tick) + 4], tick.toFixed(2)),
  ]);

  return {
    name: 'score-against-cost',
    title: 'Score against cost',
    caption: 'Up and to the left is better. The lines are 95% intervals.',
    height: legendAt(points.length) - 8,
    marks: [scoreAxis, horizontalAxis(x, [PLOT.y[1], PLOT.y[0]], axis.title, axis.format), marks],
  };
}
