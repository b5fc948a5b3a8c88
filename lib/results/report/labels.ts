import { escapeRegExp, uniq } from 'es-toolkit';
import { groupBy } from '../../base/lists.js';
import { shortListOf } from '../../base/wording.js';
import type { GroupIdentity } from '../../domain/pairs.js';
import {
  comparisonHeadline,
  headlineWithoutComparison,
  isTriggerHeadline,
  type Headline,
} from '../analysis/headline.js';
import { labeller } from '../analysis/labeller.js';
import type { Report } from '../analysis/report.js';

/**
 * Whether all the groups have the same arm. They are then competing agents or models, not a set-up before and after a
 * change, so a task that only one of them fails is not called a regression.
 */
export function shareOneArm(groups: GroupIdentity[]): boolean {
  return uniq(groups.map(({ arm }) => arm)).length === 1;
}

function headlineOf(report: Report): Headline {
  const { groups, regressions } = report;
  const [regressed, lost] = shareOneArm(groups) ? [[], regressions] : [regressions, []];
  const [answer, ...rest] =
    comparisonHeadline({ ...report, regressions: regressed }) ?? headlineWithoutComparison(report);

  const losses = [...groupBy(lost, ({ a, b }) => `${b} passed and ${a} failed`)].map(
    ([result, tasks]) => `${result} ${shortListOf(tasks.map(({ item }) => item))}`,
  );
  return [losses.length > 0 ? `${answer.replace(/\.$/, '')}; ${shortListOf(losses)}.` : answer, ...rest];
}

/** The report with short group labels, for people to read. JSON and JUnit keep the full names, for scripts. */
export function withLabels(report: Report): Report {
  const { groups, dataset_figures: figures } = report;
  const label = labeller(groups);
  if (groups.every(({ name }) => label(name) === name)) return report;

  const longestFirst = groups.map(({ name }) => name).sort((a, b) => b.length - a.length);
  const anyName = new RegExp(longestFirst.map(escapeRegExp).join('|'), 'g');
  const labelPair = <Pair extends { a: string; b: string }>(pair: Pair): Pair => {
    return { ...pair, a: label(pair.a), b: label(pair.b) };
  };
  const labelIn = (text: string) => text.replace(anyName, label);
  const labelOrNone = (name?: string) => name && label(name);
  // A report that release 0.1.0 wrote lacks these.
  const { decisions = [], causes = [], setup } = report as Partial<Report>;

  const labelled: Report = {
    ...report,
    decisions: decisions.map((each) => ({ ...labelPair(each), reason: labelIn(each.reason) })),
    causes: causes.map(({ text, cells, ...cause }) => ({
      ...labelPair(cause),
      text: labelIn(text),
      cells: {
        ...cells,
        group: labelOrNone(cells.group),
        lost: labelOrNone(cells.lost),
        won: labelOrNone(cells.won),
      },
    })),
    ...(setup && {
      setup: {
        ...setup,
        change_seen: setup.change_seen.map((each) => ({ ...each, group: label(each.group) })),
      },
    }),
    groups: groups.map((group) => ({ ...group, name: label(group.name) })),
    dataset_figures: figures && {
      ...figures,
      groups: Object.fromEntries(Object.entries(figures.groups).map(([name, own]) => [label(name), own])),
    },
    comparisons: report.comparisons.map(labelPair),
    regressions: report.regressions.map(labelPair),
    predictions: report.predictions.map(labelPair),
    warnings: report.warnings.map(labelIn),
  };
  return {
    ...labelled,
    headline: isTriggerHeadline(report.headline) ? report.headline : headlineOf(labelled),
  };
}
