import { uniqBy } from 'es-toolkit';
import { groupBy } from '../../base/lists.js';
import { shortListOf, signed, wholeNumber } from '../../base/wording.js';
import { formatUsd } from '../../domain/money.js';
import { loadings } from '../../domain/setup.js';
import { documentOf, tableOf, type ReportDocument, type Section } from '../../results/report/document.js';
import { clipped } from '../../results/report/figures.js';
import type { Context } from './context.js';
import type { ContextComponent, ContextGroup } from './groups.js';

const LONGEST_DETAIL = 20;
const LOADS = { always: 'always', on_demand: 'on demand', never: 'never' };

const usd = (amount: number | null) => (amount === null ? null : formatUsd(amount));
const nameOf = ({ name, detail }: ContextComponent) =>
  detail ? `${name} (${clipped(detail, LONGEST_DETAIL)})` : name;

function totalsSection({ groups }: Context): Section {
  const isOneArm = groups.every(({ arm }) => arm === groups[0]?.arm);

  return {
    title: 'The first request',
    table: tableOf(groups, [
      { title: 'Arm', isWords: true, value: ({ arm }) => (isOneArm ? null : arm) },
      { title: 'Agent', isWords: true, value: ({ agent, version }) => `${agent} ${version ?? ''}`.trim() },
      { title: 'Model', isWords: true, value: ({ model }) => model },
      { title: 'Tools', value: ({ tools }) => String(tools.length) },
      { title: 'Tokens', value: ({ tokens }) => wholeNumber(tokens) },
      { title: 'Of the set-up', value: (group) => wholeNumber(group.setup_tokens) },
      { title: 'A call', value: (group) => usd(group.usd) },
      { title: 'Cached', value: (group) => usd(group.cached_usd) },
    ]),
    notes: ['Every call repeats this. Tokens are estimates, at four bytes each.'],
  };
}

function componentsSection({ arm, agent, components }: ContextGroup): Section {
  const rank = ({ loads }: ContextComponent) => loadings.indexOf(loads);
  const loaded = components
    .filter(({ loads, kind, tokens }) => loads !== 'never' && (kind !== 'file' || tokens > 0))
    .sort((a, b) => rank(a) - rank(b) || b.tokens - a.tokens);
  const never = components
    .filter(({ loads, kind }) => loads === 'never' && kind !== 'file')
    .map(({ name }) => name);

  return {
    title: `${agent} in the arm ${arm}`,
    list: never.length > 0 ? [`Never loaded: ${shortListOf(never)}.`] : [],
    table:
      loaded.length === 0
        ? undefined
        : tableOf(loaded, [
            { title: 'Component', isWords: true, value: nameOf },
            { title: 'Loads', isWords: true, value: ({ loads }) => LOADS[loads] },
            { title: 'Tokens', value: ({ tokens }) => wholeNumber(tokens) },
            { title: 'A call', value: ({ usd: cost }) => (cost ? `$${cost.toFixed(5)}` : null) },
            {
              title: 'When used',
              value: ({ tokens_when_used: more }) => (more > 0 ? signed(more, wholeNumber) : null),
            },
          ]),
  };
}

function changesSection([base, current]: ContextGroup[]): Section[] {
  if (!base || !current) return [];

  const changed = uniqBy(
    [...current.components, ...base.components].filter((each) => each.changed),
    ({ name }) => name,
  );
  const rows = changed.map((component) => {
    const [before, after] = [base, current].map(({ components }) =>
      components.find((each) => each.changed && each.name === component.name),
    );
    return { component, before, after };
  });
  const state = (component?: ContextComponent) => (component ? LOADS[component.loads] : 'absent');
  const more =
    current.usd === null || base.usd === null ? '' : `, or ${signed(current.usd - base.usd, formatUsd)}`;

  return [
    {
      title: `What changes for ${current.agent}: about ${signed(current.tokens - base.tokens, wholeNumber)} tokens a call${more}`,
      table: tableOf(rows, [
        { title: 'Component', isWords: true, value: ({ component }) => nameOf(component) },
        { title: 'Kind', isWords: true, value: ({ component }) => component.kind },
        { title: 'Loaded before', isWords: true, value: ({ before }) => state(before) },
        { title: 'Loads now', isWords: true, value: ({ after }) => state(after) },
        {
          title: 'Tokens',
          value: ({ before, after }) => signed((after?.tokens ?? 0) - (before?.tokens ?? 0), wholeNumber),
        },
      ]),
    },
  ];
}

/** What is most worth reading comes last, where a terminal leaves it in view. */
export function contextDocument(context: Context): ReportDocument {
  const { groups, against, lessons, warnings } = context;
  const details =
    against === null
      ? groups.map(componentsSection)
      : [...groupBy(groups, ({ agent }) => agent).values()].flatMap(changesSection);

  return documentOf(
    [
      against === null
        ? 'What each agent sends its model, before any work.'
        : `What the working tree's set-up changes from that of ${against}.`,
    ],
    [
      ...details,
      totalsSection(context),
      { title: 'Worth knowing', list: lessons },
      { title: 'Warnings', list: warnings },
    ],
  );
}
