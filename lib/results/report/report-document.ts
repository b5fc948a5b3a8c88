import { uniq } from 'es-toolkit';
import { groupBy, known } from '../../base/lists.js';
import { counted, shortListOf } from '../../base/wording.js';
import { parseCellId } from '../../domain/cell-id.js';
import { formatUsd } from '../../domain/money.js';
import { TAG } from '../analysis/cell-tags.js';
import type { Report } from '../analysis/report.js';
import { componentsSection } from './ablation-section.js';
import { behaviourRatesSection, rulesSection, triggerSections } from './behaviour-sections.js';
import {
  behaviourDifferencesSection,
  classDifferencesSection,
  differencesSection,
  ratiosSection,
} from './comparison-sections.js';
import { documentOf, tableOf, type Linked, type ReportDocument, type Section } from './document.js';
import { clipped, places, score, verdictCell } from './figures.js';
import { groupSections } from './group-sections.js';
import { shareOneArm } from './labels.js';
import { adviceSection, causesSection, leadLines } from './lead.js';
import { changesSection, neverLoadedSection } from './setup-sections.js';

/** Longer lists are cut; the JSON has them whole. */
const MOST_LISTED = 15;
const LONGEST_ERROR = 200;
export const CAVEATS = 'Caveats';
const RESULT_TONES = { confirmed: 'good', refuted: 'bad', undecided: 'open' } as const;

function cut(lines: (string | Linked)[]): (string | Linked)[] {
  const rest = lines.length - MOST_LISTED;
  return rest > 1 ? [...lines.slice(0, MOST_LISTED), `${rest} more are in the JSON report.`] : lines;
}

function aboutCell(cell: string, text: string): Linked {
  return { text: `${cell}: ${text}`, cells: { item: parseCellId(cell).item } };
}

export function runSummaryLine({ run, groups }: Report): string {
  const named = (names: string[]) => shortListOf(uniq(names));
  const commit = run.commit === null ? '' : ` at ${run.commit.slice(0, 10)}`;
  const cap = run.cap_usd === null ? '' : ` of a ${formatUsd(run.cap_usd)} cap`;
  const outside =
    run.outside_cost_usd === null ? '' : `, besides ${formatUsd(run.outside_cost_usd)} outside the ledger`;
  const reserved =
    run.reserved_usd > 0 ? `, and ${formatUsd(run.reserved_usd)} is reserved for calls in flight` : '';

  if (groups.length === 0) return `Run ${run.id} (${run.status}): ${run.set}${commit}, no cells.`;
  return [
    `Run ${run.id} (${run.status}): ${run.set}${commit}, ${counted(run.items, 'item')} × ${counted(groups.length, 'group')} × ${counted(run.reps, 'repetition')}.`,
    `Agent ${named(groups.map(({ agent }) => agent))}; model ${named(groups.map(({ model }) => model))}.`,
    `Spent ${formatUsd(run.cost_usd)}${cap}${outside}${reserved}.`,
  ].join(' ');
}

export function regressionsSection(regressions: Report['regressions'], title = 'Regressions'): Section {
  return {
    title,
    list: cut(
      regressions.map(({ item, a, b }) => ({
        text: `${item}: ${b} passed every time, and ${a} never did.`,
        cells: { item },
      })),
    ),
    notes: regressions.some((each) => each.listed_only)
      ? [
          'Go by the verdict, which counts these. In a large set a few tasks flip by chance, so one alone trips no gate.',
        ]
      : [],
  };
}

function predictionsSection({ predictions }: Report): Section {
  return {
    title: 'Predictions',
    table: tableOf(predictions, [
      { title: 'Comparison', isWords: true, value: ({ a, b }) => `${a} vs ${b}` },
      { title: 'Metric', isWords: true, value: ({ metric }) => metric },
      { title: 'Class', isWords: true, value: (prediction) => prediction.class },
      { title: 'Expected', isWords: true, value: ({ expect }) => expect },
      {
        title: 'Found',
        isWords: true,
        value: ({ verdict }) => (verdict ? verdictCell(verdict) : 'not compared'),
      },
      {
        title: 'Result',
        isWords: true,
        value: ({ result }) => ({ text: result, tone: RESULT_TONES[result] }),
      },
    ]),
  };
}

function datasetSection({ dataset_figures: figures }: Report): Section {
  const groups = Object.entries(figures?.groups ?? {});
  const names = new Set(groups.flatMap(([, metrics]) => Object.keys(metrics)));

  return {
    title: "As the dataset's authors sum it",
    table: tableOf(
      [...names],
      [
        { title: 'Metric', isWords: true, value: (name) => name },
        ...groups.map(([title, metrics]) => ({ title, value: (name: string) => score(metrics[name]?.mean) })),
      ],
    ),
    notes: figures
      ? [`Each figure is ${figures.method}. The other tables take the plain mean of items.`]
      : [],
  };
}

function judgeSection({ judge }: Report): Section {
  if (!judge) return { title: 'Judge' };

  const { model, judged, noise, disagreements } = judge;
  const lines = disagreements.map(({ cell, score: first, judge_score: second }) => {
    return aboutCell(cell, `the key gives ${first.toFixed(2)} and the judge ${second.toFixed(2)}.`);
  });

  return {
    title: 'Judge',
    isDetail: true,
    list: known([
      `${model ?? 'The judge'} graded ${counted(judged, 'answer')}, and disagrees with the key on ${disagreements.length}.`,
      noise === null
        ? null
        : `Its score for one answer has a standard deviation of ${places(3)(noise) ?? ''}.`,
      ...cut(lines),
    ]),
  };
}

function reviewSection({ to_review: marked }: Report): Section {
  const lines = marked.map(({ cell, reason, score: meanwhile }) => {
    return aboutCell(
      cell,
      `${reason}. It ${meanwhile === null ? 'waits for the judge' : `scores ${meanwhile.toFixed(2)}`}.`,
    );
  });

  return {
    title: 'Answers to review',
    list: cut(lines),
    notes: [
      'Read each with "assay show". Then correct its key and run "assay regrade", or set "review": "judge" in the set and run "assay regrade --pending".',
    ],
  };
}

function unansweredSection({ unanswered }: Report): Section {
  const alike = groupBy(unanswered, ({ outcome, error }) => {
    return error === null ? outcome : `${outcome} (${clipped(error, LONGEST_ERROR)})`;
  });
  const lines = [...alike].map(([fault, [first, ...others]]) => {
    const text = `${fault}: ${first?.cell ?? ''}${others.length > 0 ? ` and ${others.length} more` : ''}`;
    return { text, cells: { tag: first && TAG.ended(first.outcome) } };
  });
  return { title: 'Failed and void cells', isDetail: true, list: cut(lines) };
}

/** The report, as every readable format shows it. */
export function reportDocument(report: Report): ReportDocument {
  // A report that release 0.1.0 wrote lacks these.
  const { setup, rules = [], triggers = [], causes = [] } = report as Partial<Report>;
  const refusals = report.refused.map(({ arm, agent, model, reason }) => {
    return `${known([arm, agent, model]).join('/')}: ${reason}`;
  });

  return documentOf(
    [...leadLines(report), runSummaryLine(report)],
    [
      componentsSection(report.components),
      adviceSection(report),
      causesSection(causes, report.run.id),
      { title: CAVEATS, list: report.warnings },
      ...(setup ? [changesSection(setup), neverLoadedSection(setup)] : []),
      regressionsSection(
        report.regressions,
        shareOneArm(report.groups) ? 'Tasks passed by one and not the other' : undefined,
      ),
      differencesSection(report.comparisons, report.run.margin),
      behaviourDifferencesSection(report.comparisons),
      rulesSection(rules),
      ...triggerSections(triggers),
      behaviourRatesSection(report.groups),
      ratiosSection(report.comparisons),
      ...groupSections(report.groups),
      datasetSection(report),
      classDifferencesSection(report.comparisons),
      predictionsSection(report),
      reviewSection(report),
      judgeSection(report),
      {
        title: 'Keys that look wrong',
        isDetail: true,
        list: cut(
          report.suspect_keys.map(({ item, reason }) => ({ text: `${item}: ${reason}.`, cells: { item } })),
        ),
      },
      unansweredSection(report),
      { title: 'Refused', list: cut(refusals) },
    ],
  );
}
