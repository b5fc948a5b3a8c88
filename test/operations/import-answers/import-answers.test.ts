import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { importAnswers } from '../../../lib/operations/import-answers/import-answers.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { fact } from '../../support/questions.js';
import { scratchFolder } from '../../support/scratch.js';

const questions = ['L1', 'L2'].map((id) => ({
  id,
  cls: 'lookup',
  prompt: 'Which?',
  checklist: [fact('f1', 'symbol', 'alpha')],
}));
const right = { id: 'L1', arm: 'grep', answer: 'alpha' };
const jsonLines = (...lines: object[]) => lines.map((line) => JSON.stringify(line)).join('\n');

async function setUp(answers: string | Buffer) {
  const repo = scratchFolder({ 'assay/questions/core.json': questions, 'a.jsonl': answers, '.assay/x': '' });
  const project = await openProject({ repo });
  return { repo, start: () => importAnswers(project, { answers: join(repo, 'a.jsonl'), runId: 'first' }) };
}

async function imported(answers: string | Buffer) {
  return (await (await setUp(answers)).start()).read();
}

test('answers become a complete run, with no git and no Temporal', async () => {
  const { start } = await setUp(jsonLines(right, { id: 'L1', condition: 'bm25', answer: 'beta', rep: 2 }));
  const run = await start();
  const { plan, state, rows } = await run.read();

  expect(state.status).toBe('complete');
  expect(plan).toMatchObject({ source: { kind: 'answers' }, reps: 2, reference: 'grep' });
  expect(plan.warnings).toEqual([expect.stringContaining('2 of 8 cells')]);
  expect(rows).toMatchObject([
    {
      cell: 'L1~grep~imported~imported~1',
      score: 1,
      total_tokens: null,
      cost_usd: null,
      token_source: 'unmeasured',
    },
    { cell: 'L1~bm25~imported~imported~2', score: 0 },
  ]);
  expect(readFileSync(join(run.folder, 'results.jsonl'), 'utf8').trim().split('\n')).toHaveLength(2);
});

test.each([
  [{ input_tokens: 40, cache_read_input_tokens: 60, output_tokens: 5 }],
  [{ input_tokens: 100, input_tokens_details: { cached_tokens: 60 }, output_tokens: 5 }],
  [{ prompt_tokens: 100, prompt_tokens_details: { cached_tokens: 60 }, completion_tokens: 5 }],
  [{ promptTokenCount: 100, cachedContentTokenCount: 60, candidatesTokenCount: 2, thoughtsTokenCount: 3 }],
  [{ input: 40, cacheRead: 60, output: 5 }],
])('cached tokens are counted once in %j', async (usage) => {
  const { rows } = await imported(jsonLines({ ...right, usage }));
  expect(rows[0]).toMatchObject({ usage: { input: 40, cacheRead: 60 }, in_tokens: 100, total_tokens: 105 });
});

test.each([
  [{ answer: ' ' }, 'no_result'],
  [{ answer: null }, 'no_result'],
  [{ is_error: true }, 'api_error'],
  [{ answer: 'alpha, says assay/questions/core.json' }, 'contaminated'],
])('%j ends as %s, with no score', async (fields, outcome) => {
  expect((await imported(jsonLines({ ...right, ...fields }))).rows).toMatchObject([{ outcome, score: null }]);
});

test('UTF-16, CRLF, comments, blank lines and trailing commas change nothing', async () => {
  const text = '\uFEFF// made by hand\r\n\r\n{"id": "L1", "arm": "grep", "answer": "alpha\u2028é",},\r\n';
  expect((await imported(Buffer.from(text, 'utf16le'))).rows).toMatchObject([
    { answer: 'alpha\u2028é', score: 1 },
  ]);
});

test.each([
  [jsonLines({ ...right, id: 'L3' }), /a\.jsonl:2 .*no enabled question "L3"/],
  [jsonLines(right), /a\.jsonl:2 .*repeated from line 1/],
  ['{"id": "L2", "arm": ', /a\.jsonl:2 .*not valid JSON/],
  ['[1]', /a\.jsonl:2 .*expected object/],
  [jsonLines({ id: 'L2', answer: 'x' }), /a\.jsonl:2 +arm: this is missing/],
  [jsonLines({ id: 'L2', arm: 'grep' }), /a\.jsonl:2 +answer: give the answer/],
  [jsonLines({ ...right, id: 'L2', cost_uds: 1 }), /a\.jsonl:2 [^]*Did you mean "cost_usd"/],
  [jsonLines({ ...right, id: 'L2', usage: { tokens: 3 } }), /a\.jsonl:2 +usage: give "input_tokens"/],
])('the line %s is refused, and nothing is stored', async (line, message) => {
  const { repo, start } = await setUp(`${jsonLines(right)}\n${line}`);

  await expect(start()).rejects.toThrow(message);
  expect(existsSync(join(repo, '.assay/runs'))).toBe(false);
});

test('a code fence around the answers is named', async () => {
  const fenced = ['```jsonl', jsonLines(right), '```'].join('\n');
  await expect(imported(fenced)).rejects.toThrow(/a\.jsonl:1 .*Markdown code fence/);
});

test('an existing run is never overwritten', async () => {
  const { start } = await setUp(jsonLines(right));
  await start();
  await expect(start()).rejects.toThrow('There is already a run "first"');
});

test('a JSON list serves as well as JSON Lines, and its faults have their lines', async () => {
  const list = (...entries: object[]) => JSON.stringify(entries, null, 2);

  expect((await imported(list(right, { ...right, id: 'L2' }))).rows).toMatchObject([
    { score: 1 },
    { score: 1 },
  ]);
  await expect(imported(list(right, right))).rejects.toThrow(/a\.jsonl:7 .*repeated from line 2/);
});

test('an arm that is typed in two ways is pointed out', async () => {
  const { plan } = await imported(jsonLines(right, { ...right, id: 'L2', arm: 'Grep' }));
  expect(plan.warnings).toContainEqual(expect.stringContaining('"grep" and "Grep" are counted apart'));
});
