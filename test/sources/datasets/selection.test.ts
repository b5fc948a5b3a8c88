import { expect, test } from '@jest/globals';
import type { DatasetQuestion } from '../../../lib/sources/datasets/dataset.js';
import { firstRandom } from '../../../lib/sources/datasets/legalbench-rag/python.js';
import { selectLite } from '../../../lib/sources/datasets/selection.js';
import { datasetNamed } from '../../../lib/sources/datasets/table.js';
import { LEASE, legalbenchFiles } from '../../support/dataset-files.js';
import { load } from '../../support/datasets.js';
import { scratchFolder, type Files } from '../../support/scratch.js';

function questions(count: number, fields: (index: number) => Partial<DatasetQuestion>): DatasetQuestion[] {
  const blank = {
    cls: 'a',
    prompt: '',
    corpus: '',
    document: '',
    key: null,
    evidence: [],
    restricted: false,
  };
  return Array.from({ length: count }, (_, index) => ({ ...blank, id: `q${index}`, ...fields(index) }));
}

const distinct = (selected: DatasetQuestion[], field: 'id' | 'cls' | 'document') =>
  [...new Set(selected.map((question) => question[field]))].sort();

test('lite is ten questions of full, over every class and few documents, whatever their order', () => {
  const full = questions(120, (index) => ({ cls: `c${index % 4}`, document: `d${Math.floor(index / 20)}` }));
  const lite = selectLite(full);

  expect(lite).toHaveLength(10);
  expect(distinct(lite, 'cls')).toHaveLength(4);
  expect(distinct(lite, 'document')).toHaveLength(1);
  expect(distinct(selectLite(full.toReversed()), 'id')).toEqual(distinct(lite, 'id'));
});

test('lite avoids text whose trace could not be filed', () => {
  const lite = selectLite(questions(100, (index) => ({ restricted: index % 10 > 0 })));
  expect(lite.map(({ restricted }) => restricted)).not.toContain(true);
});

test("full legalbench-rag is upstream's mini set: 194 of a source, document by document", () => {
  const all = questions(300, (index) => ({ document: `cuad/${index % 3}.txt` }));
  const [first, second] = distinct(all, 'document').sort((a, b) => firstRandom(a) - firstRandom(b));
  const about = (name?: string) => all.filter(({ document }) => document === name);

  expect(datasetNamed('legalbench-rag').selectFull(all)).toEqual([
    ...about(first),
    ...about(second).slice(0, 94),
  ]);
});

test('full graphrag-bench is 120 questions on four novels and 130 medical ones', () => {
  const corpora = ['Novel-2544', 'Novel-1', 'Medical'];
  const all = questions(900, (index) => ({ corpus: corpora[index % 3], restricted: index % 3 === 2 }));
  const full = datasetNamed('graphrag-bench').selectFull(all);

  expect(corpora.map((name) => full.filter(({ corpus }) => corpus === name).length)).toEqual([120, 0, 130]);
});

test('only lite is called a smoke test', async () => {
  const data = scratchFolder(legalbenchFiles());
  const caveats = async (mode: 'lite' | 'full') =>
    (await load('legalbench-rag', { data, mode })).source.caveats.join();

  expect(await caveats('lite')).toContain('smoke test');
  expect(await caveats('full')).not.toContain('smoke test');
});

test('the manifest hash follows the content, and not where it lies', async () => {
  const hashOf = async (files: Files) =>
    (await load('legalbench-rag', { data: scratchFolder(files) })).source.details.manifest_sha256;
  const original = await hashOf(legalbenchFiles());

  expect(await hashOf(legalbenchFiles())).toBe(original);
  expect(await hashOf({ ...legalbenchFiles(), 'corpus/cuad/lease #1.txt': `${LEASE}!` })).not.toBe(original);
});
