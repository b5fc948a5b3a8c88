import { expect, test } from '@jest/globals';
import { madeUpRun, uniform, type MadeUpRun } from '../../../bench/made-up-run.js';
import type { PlannedArm } from '../../../lib/domain/plan.js';
import { buildReport } from '../../../lib/results/analysis/report.js';
import { indexItems, matching } from '../../../lib/results/report/browser/results/cell-index.js';
import { runPage } from '../../../lib/results/report/page/results-page.js';

const causesOf = (arms: MadeUpRun['arms']) => buildReport(madeUpRun({ items: 14, arms })).causes;
const used = (tool: string, more = {}) => [
  { tool, calls: 1, errors: 0, denials: 0, characters: 10, ...more },
];

test.each([
  [
    'error',
    { tool_use: used('Read', { errors: 1, message: 'No such file' }) },
    'Read gave an error in 14 of 14 cells of new, and in none of old. The agent was told: "No such file"',
  ],
  [
    'cut_off',
    { truncated_replies: 1 },
    'A reply was cut off at the output limit in 14 of 14 cells of new, and in none of old.',
  ],
  [
    'failure',
    { outcome: 'timeout' as const },
    'The attempt ended as timeout in 14 of 14 cells of new, and in none of old.',
  ],
  ['turns', { num_turns: 9 }, 'new takes 9.0 turns an item, and old 2.0.'],
])('names a difference of the kind %s first, and then the items lost', (kind, fields, text) => {
  const usual = { num_turns: 2, tool_use: used('Read') };
  const causes = causesOf({
    old: () => ({ ...usual, score: 1 }),
    new: () => ({ ...usual, score: 0, ...fields }),
  });

  expect(causes).toMatchObject([
    { a: 'new', b: 'old', kind, text },
    { kind: 'lost', items: { length: 14 } },
  ]);
});

test('says that extra tokens went into tool results, and whose', () => {
  const reading = (characters: number) => () => {
    const input = 2000 + characters / 4;
    return {
      score: 1,
      token_source: 'gateway' as const,
      model_calls: 2,
      opening_tokens: 1000,
      in_tokens: input,
      out_tokens: 50,
      total_tokens: input + 50,
      tool_use: used('Read', { characters }),
    };
  };

  expect(causesOf({ old: reading(400), new: reading(8400) }).map(({ text }) => text)).toEqual([
    'new takes 2,000 more tokens an item than old (1.93×): +2,000 in tool results and history. Read returns 8,000 more characters an item.',
  ]);
});

/** The causes of a run whose new arm has something more, and calls `tool` in every cell. */
function causesWith(added: Partial<PlannedArm>, tool: string): string[] {
  const old: PlannedArm = {
    tools: [],
    backends: [],
    instructions: true,
    toolSearch: false,
    timeoutMs: 1,
    maxAttempts: 1,
    continuationBudget: 0,
    subjects: {},
    unreachable: [],
    setupHash: '',
  };
  const data = madeUpRun({
    items: 14,
    arms: {
      old: () => ({ score: 1, tools_executed: [] }),
      new: () => ({ score: 1, tools_executed: [tool] }),
    },
    plan: { arms: { old, new: { ...old, ...added } } },
  });
  return buildReport(data).causes.map(({ text }) => text);
}

test.each([
  ['mcp:index', 'mcp__index__find'],
  ['mcp:code.index', 'mcp__code_index__find'],
  ['mcp:team:index', 'mcp__plugin_team_index__find'],
])('counts a call of the server %s as %s', (name, tool) => {
  expect(causesWith({ components: [{ name, kind: 'mcp', marks: [] }] }, tool)).toEqual([
    `Unlike old, new has ${name}, and it was called in 14 of 14 cells.`,
  ]);
});

test("names a tool whose name begins with an added tool's", () => {
  expect(causesWith({ tools: ['mcp__index__find'] }, 'mcp__index__find_all')).toEqual([
    'Unlike old, new has mcp__index__find, and it was called in none of 14 cells.',
    'mcp__index__find_all was called in 14 of 14 cells of new, and in none of old.',
  ]);
});

test('does not name what differs by chance', () => {
  const random = uniform(5);
  const cell = () => ({
    score: 1,
    num_turns: 1 + Math.floor(5 * random()),
    tool_use: used('Read', { errors: Number(random() < 0.3) }),
  });
  const named = Array.from({ length: 40 }, () => causesOf({ old: cell, new: cell }).length > 0);

  expect(named.filter(Boolean).length).toBeLessThanOrEqual(4);
});

test("each cause's link gives exactly its items", () => {
  const data = madeUpRun({
    items: 20,
    plan: { reps: 2 },
    arms: {
      old: (item) => Number(item > 2),
      new: (item, rep) => ({ score: Number(item < 8 || rep > 1), tools_denied: item < 8 ? [] : ['Grep'] }),
    },
  });
  const report = buildReport(data);
  const page = runPage(report, data);
  const items = indexItems(page, [page.cells]);

  expect(report.causes.map(({ kind, items }) => [kind, items.length])).toEqual([
    ['denial', 12],
    ['lost', 12],
    ['won', 3],
  ]);
  for (const cause of report.causes)
    expect(matching(items, ['old', 'new'], { ...cause.cells }).items.map(({ id }) => id)).toEqual(
      cause.items,
    );
});
