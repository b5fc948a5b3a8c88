import { expect, test } from '@jest/globals';
import { madeUpRun } from '../../../bench/made-up-run.js';
import { agentSchema } from '../../../lib/domain/config.js';
import type { Plan } from '../../../lib/domain/plan.js';
import type { Row } from '../../../lib/domain/row.js';
import { buildReport } from '../../../lib/results/analysis/report.js';
import type { RunData } from '../../../lib/storage/runs/run-store.js';

interface Change {
  plan?: Partial<Plan>;
  row?: Partial<Row>;
  data?: Partial<RunData>;
}

function warningsWith({ plan, row, data }: Change): string[] {
  const arms = { a: (item: number) => ({ score: item % 2, ...row }), b: () => ({ score: 1, ...row }) };
  return buildReport({ ...madeUpRun({ items: 12, arms, plan: { reps: 2, ...plan } }), ...data }).warnings;
}

const GROUP = {
  arm: 'a',
  agent: 'codex',
  model: 'small',
  enforcement: null,
  unremovable: [],
  departures: [],
};
const ARM = {
  tools: [],
  backends: [],
  instructions: false,
  toolSearch: false,
  timeoutMs: 1,
  maxAttempts: 1,
  continuationBudget: 0,
  subjects: {},
  unreachable: ['Q3'],
  setupHash: '',
};
const CALL = {
  call: 1,
  at: '',
  cell: '',
  attempt: 1,
  purpose: 'agent',
  model: 'small',
  usage: null,
} as const;

test('a sound run has no warning, even when the provider adds a date to the model', () => {
  expect(warningsWith({ row: { model_served: 'small-20260101' } })).toEqual([]);
});

test.each<[string, Change]>([
  ['not a language model', { plan: { groups: [{ ...GROUP, model: 'offline' }] } }],
  ['served large in place of small', { row: { model_served: 'large' } }],
  [
    'small grades its own answers',
    { plan: { judge: { model: 'small', samples: 1 } }, row: { judge_score: 1 } },
  ],
  [
    'in place of the judge',
    { plan: { judge: { model: 'big', samples: 1 } }, row: { judge_score: 1, judge_model_served: 'tiny' } },
  ],
  ['Not for publication', { plan: { isolation: 'none' } }],
  ['weaker than "namespace"', { row: { isolation: 'copy' } }],
  ['Unavailable is not clean', { row: { tool_audit: 'unavailable' } }],
  ['dollars are notional', { plan: { login: true } }],
  ['The set is saturated:', { row: { score: 1 } }],
  ['single repetition', { plan: { reps: 1 } }],
  [
    'codex departs from its defaults. It has no web search. It is offline.',
    { plan: { groups: [{ ...GROUP, departures: ['It has no web search.', 'It is offline.'] }] } },
  ],
  ['cannot be removed: Write', { plan: { groups: [{ ...GROUP, unremovable: ['Write'] }] } }],
  ['a cannot reach the evidence of Q3', { plan: { arms: { a: ARM } } }],
  [
    'Derived from structure',
    { plan: { source: { kind: 'set', name: 's', caveats: ['Derived from structure.'], details: {} } } },
  ],
  ['Uncommitted changes', { plan: { warnings: ['Uncommitted changes.'] } }],
  ['cut off at the output limit', { row: { truncated_replies: 1 } }],
  ['yet to grade 48 answers', { row: { judge_pending: true } }],
  ['$0.50 of the spend is estimated', { data: { spend: [{ ...CALL, costUsd: 0.5, estimated: true }] } }],
  ['it is halted', { data: { state: { schema_version: 1, status: 'halted', reason: null, at: '' } } }],
])('warns: %s', (words, change) => {
  expect(warningsWith(change)).toContainEqual(expect.stringContaining(words));
});

test('warns of a difference smaller than the spread between repetitions', () => {
  const arms = { a: (_: number, rep: number) => (rep === 1 ? 0.2 : 0.8), b: () => 0.6 };
  const { warnings } = buildReport(madeUpRun({ items: 12, arms, plan: { reps: 2 } }));
  expect(warnings).toEqual([
    'b and a differ by 0.100, less than the spread between repetitions of one arm (0.600).',
  ]);
});

test.each([
  ['small', 'Check the keys'],
  ['offline', 'no sign of a wrong key'],
])('when %s scores nothing, the report says: %s', (model, words) => {
  const warnings = warningsWith({ plan: { groups: [{ ...GROUP, model }] }, row: { score: 0 } });
  expect(warnings.find((warning) => warning.includes('at the bottom'))).toContain(words);
});

test.each([
  ['oracle', 'solution', 0, ["The item's own solution does not get full marks on Q0."]],
  ['idle', 'nothing', 1, ['Doing nothing gets full marks on Q0.']],
  ['solution', 'api', 0, []],
])('knows whether the agent "%s" is a control by its kind, %s', (agent, kind, score, expected) => {
  const plan = {
    groups: [{ ...GROUP, agent }],
    agents: { [agent]: { ...agentSchema.parse({ kind }), version: '1' } },
  };
  const { warnings } = buildReport(madeUpRun({ items: 1, arms: { a: () => score }, plan }));
  expect(warnings.filter((warning) => warning.includes('full marks'))).toEqual(expected);
});

test.each([
  [3, 'running', false],
  [3, 'complete', true],
  [12, 'running', true],
] as const)('%i right items of a run that is %s: saturated is %s', (items, status, isWarned) => {
  const run = madeUpRun({ items, arms: { a: () => 1, b: () => 1 } });
  const { warnings } = buildReport({ ...run, state: { schema_version: 1, status, reason: null, at: '' } });
  expect(warnings.some((warning) => warning.includes('saturated'))).toBe(isWarned);
});
