import { signed, span, wholeNumber } from '../../base/wording.js';
import type { GroupReport } from '../analysis/groups.js';
import { isGraderMetric } from '../analysis/metrics.js';
import { tableOf, type Column, type Section } from './document.js';
import { places, scientific, score, seconds, usd, whole } from './figures.js';

const GROUP: Column<GroupReport> = { title: 'Group', isWords: true, value: ({ name }) => name };

const meanOf = (group: GroupReport, metric: string) => group.metrics[metric]?.mean;
const unlessZero = (count: number) => (count === 0 ? null : String(count));

/** A table of one row for each group, or of none when nothing but their names is known. */
function groupTable(groups: GroupReport[], columns: Column<GroupReport>[]) {
  const isKnown = groups.some((group) => columns.some(({ value }) => value(group) !== null));
  return tableOf(isKnown ? groups : [], [GROUP, ...columns]);
}

function scoresSection(groups: GroupReport[]): Section {
  const hasFailures = groups.some(({ cells }) => cells.failed > 0);

  return {
    title: 'Scores',
    table: groupTable(groups, [
      { title: 'Score', value: (group) => score(meanOf(group, 'score')) },
      {
        title: '95% interval',
        value: ({ metrics }) => (metrics.score?.ci ? span(metrics.score.ci, (end) => end.toFixed(2)) : null),
      },
      { title: 'If answered', value: (group) => (hasFailures ? score(group.answered_score) : null) },
      { title: 'Answered', value: ({ cells }) => `${cells.answered}/${cells.planned}` },
      { title: 'Failed', value: ({ cells }) => String(cells.failed) },
      { title: 'Void', value: ({ cells }) => String(cells.void) },
      {
        title: 'Full/part/zero',
        value: ({ distribution: { zero, partial, full } }) => `${full}/${partial}/${zero}`,
      },
      { title: 'Hallucinated', value: ({ hallucinated }) => unlessZero(hallucinated) },
    ]),
    notes: hasFailures ? ['A failed cell counts as 0 in the score, and is left out of "If answered".'] : [],
  };
}

function costSection(groups: GroupReport[]): Section {
  return {
    title: 'Cost for each item',
    table: groupTable(groups, [
      { title: 'Dollars', value: (group) => usd(meanOf(group, 'cost_usd')) },
      { title: 'Per correct', value: (group) => usd(group.usd_per_correct) },
      { title: 'Tokens', value: (group) => whole(meanOf(group, 'total_tokens')) },
      { title: 'Content', value: (group) => whole(meanOf(group, 'content_tokens')) },
      { title: 'Marginal', value: (group) => whole(meanOf(group, 'marginal_tokens')) },
      {
        title: 'Schema tax',
        value: ({ schema_tax: tax }) => (tax === null ? null : signed(tax, wholeNumber)),
      },
      { title: 'Turns', value: (group) => places(1)(meanOf(group, 'num_turns')) },
      { title: 'Time', value: (group) => seconds(meanOf(group, 'wall_s')) },
    ]),
  };
}

function densitySection(groups: GroupReport[]): Section {
  return {
    title: 'Reasoning density (RDS: score for each token)',
    isDetail: true,
    table: groupTable(groups, [
      { title: 'Ratio of means', value: ({ rds }) => scientific(rds.ratio_of_means) },
      { title: 'To best', value: ({ rds }) => places(2)(rds.to_best.ratio_of_means) },
      { title: 'Mean of ratios', value: ({ rds }) => scientific(rds.mean_of_ratios) },
      { title: 'To best', value: ({ rds }) => places(2)(rds.to_best.mean_of_ratios) },
    ]),
  };
}

/** A table with a row for each of `names` and a column for each group. */
function acrossGroups(
  title: string,
  names: string[],
  groups: GroupReport[],
  value: (group: GroupReport) => Column<string>['value'],
) {
  const columns = groups.map((group) => ({ title: group.name, value: value(group) }));
  return tableOf(names, [{ title, isWords: true, value: (name) => name }, ...columns]);
}

function classSection(groups: GroupReport[]): Section {
  const classes = Object.keys(groups[0]?.by_class ?? {});

  return {
    title: 'Score by class',
    table: acrossGroups('Class', classes.length > 1 ? classes : [], groups, (group) => (cls) => {
      const mean = group.by_class[cls]?.score?.mean ?? null;
      return mean === null ? null : { text: mean.toFixed(3), shade: mean };
    }),
  };
}

function graderSection(groups: GroupReport[]): Section {
  const names = Object.keys(groups[0]?.metrics ?? {}).filter(isGraderMetric);
  return {
    title: "The grader's metrics",
    table: acrossGroups('Metric', names, groups, (group) => (name) => score(meanOf(group, name))),
  };
}

export function groupSections(groups: GroupReport[]): Section[] {
  return [scoresSection, costSection, classSection, graderSection, densitySection].map((section) =>
    section(groups),
  );
}
