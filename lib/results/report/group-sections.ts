import { signed, span, wholeNumber } from '../../base/wording.js';
import { TAG } from '../analysis/cell-tags.js';
import type { GroupReport } from '../analysis/groups.js';
import { isGraderMetric } from '../analysis/metrics.js';
import { countOf, tableOf, withLinks, type Column, type Section } from './document.js';
import { places, scientific, score, seconds, usd, whole } from './figures.js';

const GROUP: Column<GroupReport> = {
  title: 'Group',
  isWords: true,
  value: ({ name }) => withLinks({ text: name, cells: { group: name } }),
};

const meanOf = (group: GroupReport, metric: string) => group.metrics[metric]?.mean;
const tagged = ({ name }: GroupReport, count: number, tag: string) => countOf(count, { group: name, tag });

/** A table of one row for each group, or of none when nothing but their names is known. */
function groupTable(groups: GroupReport[], columns: Column<GroupReport>[]) {
  const isKnown = groups.some((group) => columns.some(({ value }) => value(group) !== null));
  return tableOf(isKnown ? groups : [], [GROUP, ...columns]);
}

/** For the most repetitions that every group has. A report that release 0.1.0 wrote has none. */
function passColumns(groups: Partial<GroupReport>[]): Column<GroupReport>[] {
  const k = Math.min(...groups.map((group) => Object.keys(group.pass_at_k ?? {}).length));
  if (k < 2) return [];

  return [
    { title: `pass@${k}`, value: (group) => places(2)(group.pass_at_k[k]) },
    { title: `pass^${k}`, value: (group) => places(2)(group.pass_hat_k[k]) },
  ];
}

function scoresSection(groups: GroupReport[]): Section {
  const hasFailures = groups.some(({ cells }) => cells.failed > 0);
  const hasHallucinations = groups.some(({ hallucinated }) => hallucinated > 0);

  return {
    title: 'Scores',
    table: groupTable(groups, [
      { title: 'Score', value: (group) => score(meanOf(group, 'score')) },
      {
        title: '95% interval',
        value: ({ metrics }) => (metrics.score?.ci ? span(metrics.score.ci, (end) => end.toFixed(2)) : null),
      },
      { title: 'If answered', value: (group) => (hasFailures ? score(group.answered_score) : null) },
      {
        title: 'Answered',
        value: (group) =>
          withLinks(tagged(group, group.cells.answered, TAG.answered), `/${group.cells.planned}`),
      },
      { title: 'Failed', value: (group) => withLinks(tagged(group, group.cells.failed, TAG.failed)) },
      { title: 'Void', value: (group) => withLinks(tagged(group, group.cells.void, TAG.void)) },
      {
        title: 'Full/part/zero',
        value(group) {
          const part = (band: keyof GroupReport['distribution']) =>
            tagged(group, group.distribution[band], TAG[band]);
          return withLinks(part('full'), '/', part('partial'), '/', part('zero'));
        },
      },
      {
        title: 'Hallucinated',
        value: (group) =>
          hasHallucinations ? withLinks(tagged(group, group.hallucinated, TAG.hallucinated)) : null,
      },
      ...passColumns(groups),
    ]),
    notes: hasFailures ? ['A failed cell counts as 0 in the score, and is left out of "If answered".'] : [],
  };
}

const BASELINE_NOTE =
  'An arm\'s baseline is the tokens of its instructions and tools. Content leaves it out once, Marginal for every call, and Schema tax is how much longer it is than the reference arm\'s. "assay ledger" has what measuring it cost.';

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
    notes: groups.some(({ schema_tax: tax }) => tax !== null) ? [BASELINE_NOTE] : [],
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
  const hasScores = groups.some((group) => typeof meanOf(group, 'score') === 'number');

  return {
    title: 'Score by class',
    table: acrossGroups('Class', hasScores && classes.length > 1 ? classes : [], groups, (group) => (cls) => {
      const mean = group.by_class[cls]?.score?.mean ?? null;
      return mean === null
        ? null
        : { ...withLinks({ text: mean.toFixed(3), cells: { group: group.name, class: cls } }), shade: mean };
    }),
  };
}

function graderSection(groups: GroupReport[]): Section {
  const names = Object.keys(groups[0]?.metrics ?? {}).filter(isGraderMetric);
  return {
    title: "The grader's metrics",
    table: acrossGroups('Metric', names, groups, (group) => (name) => score(meanOf(group, name))),
    notes: names.includes('plugin_used')
      ? [
          'plugin_used is the share passed of the checks that only the plugin could pass. They are not in the score.',
        ]
      : [],
  };
}

export function groupSections(groups: GroupReport[]): Section[] {
  return [scoresSection, costSection, classSection, graderSection, densitySection].map((section) =>
    section(groups),
  );
}
