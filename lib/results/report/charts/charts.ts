import { known } from '../../../base/lists.js';
import type { Report } from '../../analysis/report.js';
import { asset } from '../assets.js';
import { withLabels } from '../labels.js';
import { xmlFile } from '../markup.js';
import { differences } from './differences.js';
import { scoreDistributions, tokenDistributions } from './distributions.js';
import { svgOf, type Chart } from './frame.js';
import { scoreAgainstCost } from './score-against-cost.js';

/** The charts that the run has figures for. */
export function chartsOf({ run, groups, comparisons }: Report): Chart[] {
  return known([
    differences(comparisons, run.margin),
    scoreAgainstCost(groups),
    scoreDistributions(groups),
    tokenDistributions(groups),
  ]);
}

/** Each chart as a standalone SVG file, by file name. */
export function renderCharts(report: Report): Map<string, string> {
  const style = asset('charts.css');
  return new Map(
    chartsOf(withLabels(report)).map((chart) => [`${chart.name}.svg`, xmlFile(svgOf(chart, style))]),
  );
}
