/** What a report opens with: the advice, and then what was seen beside it. */
import { minBy } from 'es-toolkit';
import { groupBy } from '../../base/lists.js';
import { shortListOf } from '../../base/wording.js';
import { isDryRun, OFFLINE_MODEL } from '../../domain/model.js';
import type { Cause } from '../analysis/causes/cause.js';
import type { Decision } from '../analysis/decision/decisions.js';
import type { NextStep } from '../analysis/decision/next-step.js';
import type { Advice } from '../analysis/decision/rule.js';
import { linesUnderAdvice } from '../analysis/headline.js';
import type { Report } from '../analysis/report.js';
import type { Section, Tone } from './document.js';

/** Beyond this many, one line sums up the decisions and a section has their reasons. */
const MOST_SPELLED_OUT = 3;
const MOST_CAUSES = 12;
const FEWEST_FOR_A_PAIR = 2;

export const CAUSES = 'What differs';
export const ADVICE_TONES: Record<Advice, Tone> = {
  adopt: 'good',
  reject: 'bad',
  either: 'neutral',
  undecided: 'open',
};
const TALLY_WORDS: Record<Advice, string> = {
  adopt: 'adopt',
  reject: 'reject',
  either: 'either will do for',
  undecided: 'undecided on',
};

export interface Lead {
  advice: { text: string; tone: Tone }[];
  next: NextStep | null;
  /** The headline's lines, less what the advice has said. */
  lines: string[];
}

/** A report that release 0.1.0 wrote has no decisions. */
type Advised = Pick<Report, 'headline' | 'comparisons'> &
  Partial<Pick<Report, 'decisions' | 'components'>> & { groups?: { model: string }[] };

/** An ablation's headline is already advice, on each component. */
const isSpelledOut = ({ decisions = [], components = [] }: Advised) =>
  components.length === 0 && decisions.length <= MOST_SPELLED_OUT;

function tallyOf(decisions: Decision[]): Lead['advice'] {
  const parts = [...groupBy(decisions, ({ advice }) => advice)].map(
    ([advice, own]) => `${TALLY_WORDS[advice]} ${shortListOf(own.map(({ a }) => a))}`,
  );
  const references = shortListOf([...new Set(decisions.map(({ b }) => b))]);
  return [{ text: `Advice: against ${references}, ${parts.join('; ')}.`, tone: 'neutral' }];
}

/** Advice from the offline model must not be taken for a finding, so the first line says so. */
function markDryRun({ groups = [] }: Advised, [first, ...rest]: Lead['advice']): Lead['advice'] {
  if (!first) return [];
  const mark = ` (A dry run: "${OFFLINE_MODEL}" is no language model.)`;
  return [isDryRun(groups) ? { ...first, text: first.text + mark } : first, ...rest];
}

export function leadOf(report: Advised): Lead {
  const { headline, comparisons, decisions = [], components = [] } = report;
  if (decisions.length === 0 || components.length > 0)
    return { advice: [], next: null, lines: [...headline] };

  const advised = isSpelledOut(report)
    ? decisions.map(({ reason, advice }) => ({ text: reason, tone: ADVICE_TONES[advice] }))
    : tallyOf(decisions);
  const steps = decisions.flatMap((each) => each.to_decide ?? []);

  return {
    advice: markDryRun(report, advised),
    next: minBy(steps, ({ items }) => items ?? 0) ?? null,
    lines: linesUnderAdvice(headline, comparisons, decisions),
  };
}

export function leadLines(report: Advised): string[] {
  const { advice, next, lines } = leadOf(report);
  return [...advice.map(({ text }) => text), ...(next ? [next.text] : []), ...lines];
}

export function adviceSection(report: Advised): Section {
  const { decisions = [], components = [] } = report;
  return {
    title: 'Advice on each group',
    isDetail: components.length > 0,
    list: isSpelledOut(report) ? [] : decisions.map(({ reason }) => reason),
  };
}

/** `run` is the run that has the cells, when there is only one. */
export function causesSection(causes: Cause[], run?: string): Section {
  const byPair = [...groupBy(causes, ({ a, b }) => JSON.stringify([a, b])).values()];
  const most = Math.max(FEWEST_FOR_A_PAIR, Math.floor(MOST_CAUSES / byPair.length));
  const shown = byPair.flatMap((own) => own.filter(({ kind }, index) => index < most || kind === 'lost'));
  const withExample = shown.filter(({ example }) => example !== null);
  const lost = withExample.find(({ kind }) => kind === 'lost');
  const example = (lost ?? withExample[0])?.example;

  return {
    title: CAUSES,
    list: shown.map(({ text, cells }) => ({ text, cells })),
    notes: [
      [
        'These were seen beside the result, and need not have caused it.',
        shown.length < causes.length ? ` The JSON report has ${causes.length - shown.length} more.` : '',
        run && example ? ` This shows a cell ${lost ? 'that was lost' : 'of the first'}:` : '',
      ].join(''),
      ...(run && example ? [`assay show ${run} ${example}`] : []),
    ],
  };
}
