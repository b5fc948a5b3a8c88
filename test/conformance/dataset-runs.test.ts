import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { recordOf, scriptedDatasetProject } from '../support/dataset-runs.js';
import { sharedData } from '../support/shared-data.js';

let project: Awaited<ReturnType<typeof scriptedDatasetProject>>;

beforeAll(async () => {
  project = await scriptedDatasetProject();
});

test.each(['legalbench-rag', 'graphrag-bench', 'financebench', 'beam'])(
  '%s runs lite on its real sample, and is filed',
  async (dataset) => {
    const record = await project.expectLiteRun(dataset, sharedData('datasets', dataset));
    expect(record.source.n_questions).toBe(10);
  },
);

test('retrieve with bm25 gives the expected precision and recall on LegalBench-RAG, with no model', async () => {
  const { cli } = project;
  const data = sharedData('datasets', 'legalbench-rag');
  await cli.ok(
    'run',
    '--dataset',
    'legalbench-rag',
    '--data',
    data,
    '--mode',
    'full',
    '--agents',
    'retrieve',
    '--run-id',
    'alone',
  );

  const { groups, usage } = await recordOf(cli, 'alone');
  const expected = JSON.parse(readFileSync(`${data}/expected_bm25.json`, 'utf8')) as {
    by_source: Record<string, Record<string, number>>;
  };
  const figures = Object.entries(expected.by_source).flatMap(([source, metrics]) =>
    Object.entries(metrics).map(([name, value]) => ({ source, name, value })),
  );

  expect([figures.length, usage.llm_calls]).toEqual([32, 0]);
  for (const { source, name, value } of figures) {
    expect([source, name, groups[0]?.by_class[source]?.[name]?.mean]).toEqual([
      source,
      name,
      expect.closeTo(value, 6),
    ]);
  }
});
