import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { parseJsonDocument, parseYamlDocument } from '../../lib/base/document.js';
import { MEGABYTE, readTextFile } from '../../lib/base/text-file.js';
import { parseRunOptions } from '../../lib/domain/run-options.js';
import { importAnswers } from '../../lib/operations/import-answers/import-answers.js';
import { loadSet } from '../../lib/sources/questions/load.js';
import { openProject } from '../../lib/storage/project/project.js';
import { requestedCap } from '../../lib/storage/runs/cap.js';
import { Cli } from '../support/cli.js';
import { scratchFolder, type Files } from '../support/scratch.js';

const question = (id: string) => ({
  id,
  cls: 'lookup',
  prompt: 'Which?',
  grader: { type: 'value', gt: 'this' },
});
const projectWith = (files: Files) => openProject({ repo: scratchFolder(files) });

test.each([
  ['run --preflight-only --budget 1000001', /--budget.*0 to 1000000/],
  ['regrade --budget 1000001', /--budget.*0 to 1000000/],
  ['resume --concurrency 257', /--concurrency.*1 to 256/],
])('"assay %s" is refused', async (line, message) => {
  const result = await new Cli(scratchFolder(), scratchFolder()).assay(...line.split(' '));
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(message) });
});

describe.each<[string, number, (value: number) => unknown]>([
  ["the workflow input's budget", 1e6, (budget) => parseRunOptions({ budget }, 'input')],
  ["the workflow input's concurrency", 256, (concurrency) => parseRunOptions({ concurrency }, 'input')],
  ['ASSAY_BUDGET_CAP', 1e6, (usd) => requestedCap(undefined, { ASSAY_BUDGET_CAP: String(usd) })],
  [
    'defaults.budgetUsd',
    1e6,
    (budgetUsd) => projectWith({ 'assay/config.json': { defaults: { budgetUsd } } }),
  ],
  [
    'defaults.concurrency',
    256,
    (concurrency) => projectWith({ 'assay/config.json': { defaults: { concurrency } } }),
  ],
  [
    "a check's timeoutMs",
    86_400_000,
    (timeoutMs) => {
      const preflight = [{ type: 'http', url: 'http://server.invalid', timeoutMs }];
      return projectWith({ 'assay/config.json': { arms: { mine: { preflight } } } });
    },
  ],
  ['nesting in JSON', 100, (depth) => parseJsonDocument('['.repeat(depth) + ']'.repeat(depth), 'a.json')],
  ['nesting in YAML', 100, (depth) => parseYamlDocument('['.repeat(depth) + ']'.repeat(depth), 'a.yaml')],
])('%s', (_, limit, give) => {
  const attempt = (value: number) => Promise.resolve(value).then(give);

  test(`may be ${limit}, and no more`, async () => {
    await attempt(limit);
    await expect(attempt(limit + 1)).rejects.toThrow(String(limit));
    await expect(attempt(limit * 100)).rejects.toThrow(String(limit));
  });
});

test.each([
  ['set.json', 16],
  ['set.csv', 16],
  ['set.yaml', 4],
])('%s is refused above %d MB', async (name, megabytes) => {
  const project = await projectWith({ [name]: '# a set' });
  truncateSync(join(project.root, name), megabytes * MEGABYTE + 1);

  await expect(loadSet(project, join(project.root, name))).rejects.toThrow(`limit of ${megabytes} MB`);
});

test('a file is read whole at its limit, and one with no size is read no further', async () => {
  const folder = scratchFolder({ full: 'a'.repeat(MEGABYTE) });

  expect((await readTextFile(join(folder, 'full'), 1)).length).toBe(MEGABYTE);
  await expect(readTextFile('/dev/zero', 1)).rejects.toThrow('limit of 1 MB');
});

test('a list of other data is refused for its length, before each entry is found at fault', async () => {
  const project = await projectWith({ 'data.json': `[${'0,'.repeat(200_001)}]` });
  await expect(loadSet(project, join(project.root, 'data.json'))).rejects.toThrow('limit of 200000');
});

test('imported answers keep to the limits of a run', async () => {
  const project = await projectWith({
    'assay/questions/core.json': Array.from({ length: 201 }, (_, index) => question(`Q${index}`)),
    'cells.jsonl': JSON.stringify({ id: 'Q0', arm: 'a', rep: 1000, answer: 'this' }),
    'long.jsonl': JSON.stringify({ id: 'Q0', arm: 'a', answer: 'a'.repeat(32 * MEGABYTE + 1) }),
    'huge.jsonl': '',
  });
  truncateSync(join(project.root, 'huge.jsonl'), 128 * MEGABYTE + 1);
  const grade = (name: string) => importAnswers(project, { answers: join(project.root, name) });

  await expect(grade('cells.jsonl')).rejects.toThrow('201000 cells, over the limit of 200000');
  await expect(grade('long.jsonl')).rejects.toThrow(/long.jsonl:1.*limit of 32 MB/);
  await expect(grade('huge.jsonl')).rejects.toThrow('limit of 128 MB');
});
