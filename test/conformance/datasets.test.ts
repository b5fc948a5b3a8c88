import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { sha256 } from '../../lib/base/hash.js';
import { groupBy } from '../../lib/base/lists.js';
import type { Grade } from '../../lib/domain/grading.js';
import type { Item, LoadedItems } from '../../lib/domain/item.js';
import { planSchema } from '../../lib/domain/plan.js';
import { makeRow } from '../../lib/domain/row.js';
import { aggregator } from '../../lib/results/analysis/aggregates.js';
import { groupCells } from '../../lib/results/analysis/cells.js';
import { metricsOf } from '../../lib/results/analysis/metrics.js';
import { FILINGS, pdfPath } from '../../lib/sources/datasets/financebench/upstream.js';
import { financebenchFiles, healthbenchFiles, jsonLines } from '../support/dataset-files.js';
import { corpusText, gradeAnswer, load, materialOf, scriptedJudge } from '../support/datasets.js';
import { scratchFolder } from '../support/scratch.js';
import { sharedData } from '../support/shared-data.js';

const textOf = (...parts: string[]) => readFileSync(sharedData(...parts), 'utf8');
const rowsOf = <Row>(...parts: string[]) =>
  textOf(...parts)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Row);

/** The figures that a record would hold if each item got this grade. */
async function figuresOf(loaded: LoadedItems, gradeOf: (item: Item) => Promise<Grade>) {
  const group = { arm: 'a', agent: 'a', model: 'a', enforcement: null };
  const stamp = { schema_version: 1, id: 'a', createdAt: '', assayVersion: '' };
  const plan = planSchema.parse({ ...loaded, ...stamp, groups: [group], reps: 1, reference: 'a' });
  const rowOf = async (item: Item) =>
    makeRow(plan, { ...group, item: item.id, rep: 1 }, 'ok', await gradeOf(item));

  const rows = await Promise.all(plan.items.map(rowOf));
  return groupCells(plan, rows).map((cells) => aggregator(plan, cells, metricsOf(rows))(plan.items))[0] ?? {};
}

test('the published HealthBench means and counts recompute from their verdicts', async () => {
  const examples = rowsOf<{ rubrics: { criteria_met: boolean }[] }>(
    'published',
    'healthbench_verdicts_no_text.jsonl',
  );
  const withText = examples.map((example) => ({
    ...example,
    prompt: [{ role: 'user', content: 'Scurvy?' }],
    rubrics: example.rubrics.map((item) => ({ ...item, criterion: String(item.criteria_met) })),
  }));
  const data = scratchFolder({
    ...healthbenchFiles(),
    'hard_2025-05-08-21-00-10.jsonl': jsonLines(withText),
  });
  const judge = scriptedJudge((prompt) => ({
    explanation: '',
    criteria_met: materialOf(prompt).criterion === 'true',
  }));

  const figures = await figuresOf(await load('healthbench', { data }), (item) =>
    gradeAnswer(item, 'Citrus.', judge),
  );
  const published = JSON.parse(textOf('published', 'healthbench_final_metrics.json')) as Record<
    string,
    number
  >;
  const names = Object.keys(published).filter((name) => `${name}:n_samples` in published);

  // The file gives the overall score under two names.
  expect(names).toHaveLength(70);
  for (const name of names) {
    expect([name, figures[name === 'overall_score' ? 'score' : name]]).toEqual([
      name,
      { mean: expect.closeTo(published[name] ?? NaN, 12), n: published[`${name}:n_samples`] },
    ]);
  }
});

test("FinanceBench's published rates recompute from its annotators' labels", async () => {
  const labels = parse<Record<string, string>>(textOf('published', 'financebench_labels.csv'), {
    columns: true,
  });
  const loaded = await load('financebench', { data: scratchFolder(financebenchFiles()) });
  const counts: Record<string, string> = {};

  for (const [name, rows] of groupBy(labels, (row) => row.result_file ?? '')) {
    const items = loaded.items.flatMap((item) =>
      rows.map((row) => ({ ...item, id: row.financebench_id ?? '' })),
    );
    const labelOf = (item: Item) => rows.find((row) => row.financebench_id === item.id)?.label;
    const figures = await figuresOf({ ...loaded, items }, (item) =>
      gradeAnswer(
        item,
        'An answer.',
        scriptedJudge(() => ({ reason: '', label: labelOf(item) })),
      ),
    );
    counts[name] = ['score', 'incorrect', 'refusal']
      .map((rate) => Math.round((figures[rate]?.mean ?? NaN) * 150))
      .join('/');
  }

  expect(counts).toEqual({
    'claude-2_inContext': '56/91/3',
    'claude-2_inContext_reverse': '114/32/4',
    'gpt-4-1106-preview_closedBook': '14/5/131',
    'gpt-4-1106-preview_inContext': '37/54/59',
    'gpt-4-1106-preview_inContext_reverse': '118/26/6',
    'gpt-4-1106-preview_oracle': '128/22/0',
    'gpt-4-1106-preview_oracle_reverse': '134/14/2',
    'gpt-4-1106-preview_sharedStore': '29/20/101',
    'gpt-4-1106-preview_singleStore': '75/17/58',
    'gpt-4_closedBook': '7/1/142',
    'gpt-4_oracle': '126/15/9',
    'gpt-4_oracle_reverse': '118/17/15',
    'gpt-4_sharedStore': '25/13/112',
    'gpt-4_singleStore': '63/16/71',
    llama2_sharedStore: '29/104/17',
    llama2_singleStore: '62/81/7',
  });
});

test('the real filings have their pinned hashes, and each labelled page holds its evidence', async () => {
  const data = sharedData('datasets', 'financebench');
  const pages = corpusText(await load('financebench', { data }), 'filings');
  const rows = rowsOf<{ doc_name: string; evidence: { evidence_text: string; evidence_page_num: number }[] }>(
    ...['datasets', 'financebench', 'data', 'financebench_open_source.jsonl'],
  );

  expect(rows).toHaveLength(13);
  for (const { doc_name: filing, evidence } of rows) {
    expect(sha256(readFileSync(join(data, pdfPath(filing))))).toBe(FILINGS[filing]);

    for (const { evidence_text: text, evidence_page_num: page } of evidence) {
      const found = pages[`${filing}/page-${String(page).padStart(4, '0')}.txt`]?.replace(/\s/g, '') ?? '';
      const words = text.match(/\w{3,}/g) ?? [];
      expect(words.filter((word) => found.includes(word)).length / words.length).toBeGreaterThan(0.9);
    }
  }
});

test("both forms of GraphRAG-Bench's evidence give the same questions", async () => {
  const data = sharedData('datasets', 'graphrag-bench');
  const variant = scratchFolder({
    'Datasets/Questions/novel_questions.json': readFileSync(
      join(data, 'variants/novel_questions.string-evidence.json'),
    ),
  });
  cpSync(join(data, 'Datasets/Corpus/novel.json'), join(variant, 'Datasets/Corpus/novel.json'));

  const { items } = await load('graphrag-bench', { data });
  expect(items).toHaveLength(14);
  expect((await load('graphrag-bench', { data: variant })).items).toEqual(items);
});

test("a real BEAM chat keeps every message that is evidence, and none of its generator's marks", async () => {
  const loaded = await load('beam', { data: sharedData('datasets', 'beam') });
  const messages = corpusText(loaded, 'conv17');

  expect(loaded.items).toHaveLength(20);
  expect(Object.keys(messages)).toEqual(
    expect.arrayContaining(loaded.items.flatMap(({ evidence }) => evidence)),
  );
  expect(
    Object.values(messages)
      .join()
      .match(/.{0,20}->->.{0,20}|undated/g),
  ).toBeNull();
});
