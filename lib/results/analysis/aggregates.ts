import type { Item } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import { meanValue } from '../../sources/datasets/means.js';
import type { Aggregation } from '../../sources/source.js';
import { sourceOf } from '../../sources/table.js';
import type { GroupCells } from './cells.js';
import { isGraderMetric, SCORE, valuesOf, type Metric } from './metrics.js';

/** By metric. A metric that no item has is left out. */
export type Figures = Record<string, { mean: number; n: number }>;

export interface DatasetFigures {
  method: string;
  groups: Record<string, Figures>;
}

const PLAIN_MEAN: Aggregation = { method: 'the mean of items', of: meanValue };

export function aggregationOf(plan: Plan): Aggregation {
  return sourceOf(plan).aggregate?.(plan.source) ?? PLAIN_MEAN;
}

/** Returns a function that aggregates a group's score and grader metrics over some items, by the dataset's method. */
export function aggregator(
  plan: Plan,
  group: GroupCells,
  metrics: Metric[],
): (items: readonly Item[]) => Figures {
  const aggregation = aggregationOf(plan);
  const graded = metrics.filter((metric) => metric === SCORE || isGraderMetric(metric.name));
  const measured = graded.map((metric) => ({ name: metric.name, byItem: valuesOf(group, metric) }));

  return (items) => {
    const figures: Figures = {};

    for (const { name, byItem } of measured) {
      const values = items.flatMap(({ id, cls, subject }) => {
        const value = byItem.get(id);
        return value === undefined ? [] : { cls, corpus: subject, value };
      });
      if (values.length > 0) figures[name] = { mean: aggregation.of(values), n: values.length };
    }
    return figures;
  };
}

export function datasetFigures(plan: Plan, groups: GroupCells[], metrics: Metric[]): DatasetFigures | null {
  const aggregation = aggregationOf(plan);
  if (aggregation === PLAIN_MEAN) return null;

  const figures = groups.map((group) => [group.name, aggregator(plan, group, metrics)(plan.items)] as const);
  return { method: aggregation.method, groups: Object.fromEntries(figures) };
}
