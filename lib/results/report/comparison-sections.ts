import { counted, signed, span, times } from '../../base/wording.js';
import type { Comparison } from '../analysis/comparisons.js';
import { behaviourLeads, findComparison } from '../analysis/find-comparison.js';
import { behaviourIdOf } from '../analysis/metrics.js';
import { FEWEST_FOR_INTERVAL } from '../analysis/statistics/amounts.js';
import { countOf, tableOf, withLinks, type Column, type Section, type TableCell } from './document.js';
import { places, probability, verdictCell } from './figures.js';

const MARK = '*';

const difference = (value: number) => signed(value, (size) => size.toFixed(4));
const PAIR: Column<Comparison> = { title: 'Comparison', isWords: true, value: ({ a, b }) => `${a} vs ${b}` };

function wonAndLost({ a: group, b, metric, class: cls, above, below }: Comparison): TableCell {
  const within = { group, class: cls ?? undefined, by: behaviourIdOf(metric) };
  return withLinks(countOf(above, { ...within, won: b }), '-', countOf(below, { ...within, lost: b }));
}

const EVIDENCE: Column<Comparison>[] = [
  { title: 'Verdict', isWords: true, value: ({ verdict, note }) => verdictCell(verdict, note ? MARK : '') },
  { title: 'Difference', value: ({ diff }) => difference(diff) },
  { title: '95% interval', value: ({ ci }) => ci && span(ci) },
  {
    title: 'Items',
    value: ({ n, a, class: cls }) => withLinks(countOf(n, { group: a, class: cls ?? undefined })),
  },
  { title: 'Won-lost', value: wonAndLost },
  { title: 'Adj. p', value: ({ p_adjusted }) => probability(p_adjusted) },
];

function footnotes(comparisons: Comparison[]): string[] {
  return [...new Set(comparisons.flatMap(({ note }) => (note === null ? [] : [`${MARK} ${note}`])))];
}

function sensitivityNotes(comparisons: Comparison[]): string[] {
  return comparisons.flatMap(({ a, b, sensitivity }) => {
    if (!sensitivity) return [];
    const fate = sensitivity.survives ? 'survives' : 'does not survive';
    return [
      `${a} vs ${b}: the verdict ${fate} scoring ${counted(sensitivity.left_out, 'cell')} left out as best and as worst.`,
    ];
  });
}

export function differencesSection(comparisons: Comparison[], margin: number): Section {
  const primary = comparisons.filter(({ exploratory, metric }) => !exploratory && metric === 'score');
  const detectable: Column<Comparison> = {
    title: 'Detectable',
    value: (entry) => places(2)(entry.detectable),
  };

  return {
    title: 'Differences in score',
    table: tableOf(primary, [PAIR, ...EVIDENCE, detectable]),
    notes: [
      ...footnotes(primary),
      ...sensitivityNotes(primary),
      `Paired by item, with p adjusted by Holm's method. Equivalent means that the interval is within ±${margin}. The advice's worst case is a one-sided bound, whose 5% the changes share, so it differs from an interval's end.`,
    ],
  };
}

export function behaviourDifferencesSection(comparisons: Comparison[]): Section {
  const leads = behaviourLeads(comparisons);
  const behaviour: Column<Comparison> = {
    title: 'Behaviour',
    isWords: true,
    value: ({ metric }) => behaviourIdOf(metric) ?? metric,
  };

  return {
    title: 'Differences in behaviour',
    table: tableOf(leads, [PAIR, behaviour, ...EVIDENCE]),
    notes: [...footnotes(leads), 'Each p is adjusted together with the others and with the score.'],
  };
}

export function ratiosSection(comparisons: Comparison[]): Section {
  const ratio = (title: string, metric: string): Column<Comparison> => ({
    title,
    value: (lead) => {
      const found = findComparison(comparisons, lead, metric)?.ratio;
      if (!found) return null;
      return found.ci
        ? `${times(found.value)} (${span(found.ci, (end) => end.toFixed(2))})`
        : times(found.value);
    },
  });
  const ratios = [
    ratio('Dollars', 'cost_usd'),
    ratio('Tokens', 'total_tokens'),
    ratio('Time', 'wall_s'),
    ratio('Lines changed', 'lines_changed'),
  ];
  const leads = comparisons.filter((entry) => entry.headline && ratios.some(({ value }) => value(entry)));

  return {
    title: 'Cost ratios (paired, with 95% intervals)',
    table: tableOf(leads, [PAIR, ...ratios]),
    notes: leads.some(({ n }) => n < FEWEST_FOR_INTERVAL)
      ? [`An interval needs ${FEWEST_FOR_INTERVAL} items.`]
      : [],
  };
}

/** The headline's pairs in each class, unless every class is too small for any verdict. */
export function classDifferencesSection(comparisons: Comparison[]): Section {
  const byClass = comparisons.filter((entry) => {
    return (
      entry.metric === 'score' &&
      entry.class !== null &&
      findComparison(comparisons, entry, 'score')?.headline
    );
  });
  const canTell = byClass.some(({ detectable }) => detectable !== null);
  const shown = canTell && new Set(byClass.map((entry) => entry.class)).size > 1 ? byClass : [];
  const cls: Column<Comparison> = { title: 'Class', isWords: true, value: (entry) => entry.class };

  return {
    title: 'Differences by class (exploratory)',
    isDetail: true,
    table: tableOf(shown, [PAIR, cls, ...EVIDENCE]),
    notes: footnotes(shown),
  };
}
