import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { XMLParser } from 'fast-xml-parser';
import { madeUpRun } from '../../../bench/made-up-run.js';
import { buildReport } from '../../../lib/results/analysis/report.js';
import { renderCharts } from '../../../lib/results/report/charts/charts.js';
import { renderJunit } from '../../../lib/results/report/junit.js';
import { placeOf } from '../../../lib/results/report/page/cell-place.js';
import type { ResultsPage } from '../../../lib/results/report/page/data.js';
import { runPage } from '../../../lib/results/report/page/results-page.js';
import { serialise } from '../../../lib/results/report/page/shell.js';
import { renderMarkdown, renderText } from '../../../lib/results/report/text.js';
import { reportPath, writeReport } from '../../../lib/results/report/write.js';
import { sampleRun, UNRULY } from '../../support/sample-run.js';

const { run, data } = await sampleRun();
const report = buildReport(data);
const CONTROL = /[^\P{Cc}\n]/u;

test('text opens with the advice and the headline, fits a narrow terminal, and cannot drive a terminal', () => {
  const plain = buildReport(madeUpRun({ items: 9, arms: { a: () => 0, b: () => 1 } }));
  const lines = renderText(plain, { width: 50 }).split('\n');
  const lead = [plain.decisions[0]?.text, ...plain.headline];

  expect(renderText(plain).split('\n').slice(0, 4)).toEqual(lead);
  expect(lines.join('\n').replaceAll('\n  ', ' ').split('\n').slice(0, 4)).toEqual(lead);
  expect(lines.filter(({ length }) => length > 50)).toEqual([]);
  expect(renderText(report)).toContain('\\u001b[2J');
  expect(renderText(report)).not.toMatch(CONTROL);
  expect(renderText(report, { color: true })).toContain('\u001B[32mbetter');
});

test('agents under one arm are named alone and do not "regress", while JSON keeps their full names', () => {
  const group = { arm: 'project', model: 'none', enforcement: null, unremovable: [], departures: [] };
  const rivals = madeUpRun({
    items: 2,
    item: () => ({ produces: 'patch' }),
    arms: { project: () => 1 },
    plan: { groups: ['solver', 'idle'].map((agent) => ({ ...group, agent })) },
  });
  const rows = rivals.rows.map((row) => (row.agent === 'idle' ? { ...row, score: 0, passed: false } : row));
  const built = buildReport({ ...rivals, rows });

  for (const text of [renderText(built), renderMarkdown(built)]) {
    expect(text).toMatch(/idle cannot be told from solver .*; solver passed and idle failed Q0 and Q1\./);
    expect(text).toContain('idle and solver share 2 items');
    expect(text).not.toMatch(/project\/|regress/i);
  }
  expect([...renderCharts(built).values()].join()).not.toContain('project/');
  expect(built.headline[0]).toMatch(/project\/idle\/none .* Regressed: Q0 and Q1/);
});

test("Markdown keeps users' text from becoming markup, a link, a mention or a column", () => {
  const markdown = renderMarkdown(report);

  expect(markdown).toContain('&lt;img src=x');
  expect(markdown).toContain('\\*\\*b\\*\\* \\[l\\](http:&#8203;//example.invalid) a\\|b @&#8203;team');
  expect(markdown).not.toMatch(/<img|<\/script/);
  expect(markdown).not.toMatch(CONTROL);
});

test('Markdown fits a pull-request comment however many classes there are', () => {
  const item = (index: number) => ({ cls: `${'long '.repeat(100)}${index}` });
  const markdown = renderMarkdown(
    buildReport(madeUpRun({ items: 150, item, arms: { a: () => 0, b: () => 1 } })),
  );

  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/^\*\*Adopt b.*Verdict: b is better than a.*did not fit/s);
});

test('JUnit counts a wrong answer as a failure and a void cell as an error', () => {
  const xml = renderJunit(report, data);
  const parsed: unknown = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '' }).parse(xml);

  expect(parsed).toMatchObject({
    testsuites: {
      tests: '121',
      failures: '30',
      errors: '1',
      testsuite: [{ name: 'verdicts', failures: '0' }, { name: 'grep' }, { name: 'index' }],
    },
  });
  expect(xml).not.toMatch(/<img|]]>/);
  expect(xml).not.toMatch(CONTROL);
});

test('each chart stands alone, with no figure missing and no name let loose', () => {
  const cell = { score: 1, total_tokens: 5 };
  const charts = renderCharts(
    buildReport(madeUpRun({ items: 1, arms: { [UNRULY]: () => cell, b: () => cell } })),
  );

  expect([...charts.keys()]).toEqual([
    'differences.svg',
    'score-against-cost.svg',
    'scores.svg',
    'tokens.svg',
  ]);
  for (const svg of charts.values()) {
    expect(svg).toContain('xmlns="http://www.w3.org/2000/svg"');
    expect(svg).not.toMatch(/NaN|Infinity|undefined|<img/);
  }
});

test('a finished run rewrites its own report.html, but not one that someone has edited', async () => {
  await writeReport(run, { ...data, rows: [] });
  await writeReport(run, data);
  expect(readFileSync(reportPath(run), 'utf8')).toContain('index is better than grep');

  writeFileSync(reportPath(run), 'My notes');
  await writeReport(run, data);
  expect(readFileSync(reportPath(run), 'utf8')).toBe('My notes');
});

test('under undecided advice, the headline gives the evidence and leaves the next step to the advice', () => {
  const few = buildReport(madeUpRun({ items: 3, arms: { a: () => 0, b: () => 1 } }));

  expect(renderText(few).split('\n').slice(0, 5)).toEqual([
    few.decisions[0]?.reason,
    few.decisions[0]?.to_decide?.text,
    expect.stringMatching(/^Score: b cannot be told from a/),
    few.headline[1],
    'Evidence: no result on 3 items could be significant.',
  ]);
});

test("a page finds a cell whose item's id has a control character, and none for a malformed id", () => {
  const odd = madeUpRun({ items: 1, arms: { a: () => 1 }, item: () => ({ id: 'Q\u0007' }) });
  const page = JSON.parse(serialise(runPage(buildReport(odd), odd))) as ResultsPage;
  const cell = 'Q%07~a~api~small~1';

  expect(placeOf(cell, page, 'trial')).toEqual({ cell, item: 0, group: 0, rep: 1 });
  expect(placeOf('Q%07~a~api~small~first', page, 'trial')).toBeUndefined();
});
