import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { readRows } from '../../../lib/sources/swebench/rows.js';
import { formatOf, pathsIn } from '../../../lib/sources/swebench/script.js';
import { detectSource } from '../../../lib/sources/table.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { scratchFolder } from '../../support/scratch.js';
import { jsonLines, sampleRow } from '../../support/swe-rows.js';

const { row } = sampleRow();
const read = (name: string, content: string | Buffer | object) =>
  readRows(join(scratchFolder({ [name]: content }), name));

it('reads the same row from JSON lines, JSON and Parquet, with its tests as a list or as a text', async () => {
  const columnData = Object.entries({ ...row, PASS_TO_PASS: '["zero"]' }).map(([name, value]) => ({
    name,
    data: [value],
  }));
  const files = {
    'a.jsonl': jsonLines(row),
    'a.json': [row],
    'a.parquet': Buffer.from(parquetWriteBuffer({ columnData })),
  };

  for (const [name, content] of Object.entries(files)) {
    expect(await read(name, content)).toMatchObject({
      rows: [{ id: 'team__adder-1', FAIL_TO_PASS: ['adds'], PASS_TO_PASS: ['zero'] }],
      warnings: [],
    });
  }
});

it('says that a Parquet file is missing, and nothing of questions', async () => {
  const project = await openProject({ repo: sampleRow().root });
  const options = { set: 'nope.parquet' };

  await expect(detectSource(options, project).load(project, options)).rejects.toThrow(
    'nope.parquet  there is no such file. Check the path.',
  );
});

it('warns of a key that it does not know', async () => {
  const { warnings } = await read('a.jsonl', jsonLines({ ...row, hints_text: '', split: 'test' }));
  expect(warnings).toEqual([
    expect.stringMatching(/a\.jsonl {2}these keys are unknown, and are ignored: "split"\./),
  ]);
});

it.each([
  [{ FAIL_TO_PASS: 'adds' }, /a\.jsonl:2 {2}FAIL_TO_PASS: give a list of test names/],
  [{ base_commit: '--upload-pack=x' }, /a\.jsonl:2 {2}base_commit: give the commit's hash/],
  [{ repo: 'team/..' }, /a\.jsonl:2 {2}repo: give it as "owner\/name"/],
  [{ patch: undefined }, /a\.jsonl:2 {2}patch: this is missing/],
  [{ image: '--privileged' }, /a\.jsonl:2 {2}image: give the name of an image/],
  [{ instance_id: row.instance_id }, /a\.jsonl:2 {2}instance_id: an earlier row is also/],
  [{ test_patch: undefined, image_name: 'a' }, /a\.jsonl:2 {2}this is one of SWE-smith's rows/],
])('refuses a row with %j, by file and field', async (fields, message) => {
  await expect(read('a.jsonl', jsonLines(row, { ...row, instance_id: 'b', ...fields }))).rejects.toThrow(
    message,
  );
});

it.each([
  ['django/django', 'tests/a.py', 'django'],
  ['scikit-learn/scikit-learn', 'a.py', 'pytest_v2'],
  ['team/other', 'a.py', 'any_pytest'],
  ['team/other', 'a_test.go', 'gotest'],
  ['team/other', 'a.test.ts', undefined],
])('takes the log of %s with %s for %s, when the row names no parser', async (repo, path, format) => {
  const fields = { repo, log_parser: null, test_patch: `--- a/${path}\n+++ b/${path}\n` };
  const { rows } = await read('a.json', { ...row, ...fields });
  expect(rows.map(formatOf)).toEqual([format]);
});

it('finds the paths of added, removed and renamed files in a patch', () => {
  const patch =
    '--- /dev/null\n+++ b/new file.py\t\n--- a/old.py\n+++ /dev/null\nrename from a.py\nrename to b.py\n';
  expect(pathsIn(patch)).toEqual(['new file.py', 'old.py', 'a.py', 'b.py']);
});
