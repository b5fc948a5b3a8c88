import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { changesIn, patchOf } from '../../lib/tasks/check/changes.js';
import { passedTests } from '../../lib/tasks/check/test-report.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../support/scratch.js';

const SEED = 20_261_225;

test("git's patch is split into its files, whatever their names and text", () => {
  const names = fc.string({
    unit: fc.constantFrom('a', ' ', ' b', '"', '\\', '\t', '\n', 'é', '😀'),
    minLength: 1,
  });
  const texts = fc.string({ unit: fc.constantFrom('x', '\n', '\r', '\0', 'diff --git a/x b/x\n') });

  const property = fc.property(fc.dictionary(names, texts, { minKeys: 5 }), fc.boolean(), (files, quotes) => {
    const root = scratchRepository({ 'kept.txt': '' });
    const output = join(scratchFolder(), 'patch');
    writeFiles(root, files);
    git(root, 'add', '--all');
    git(
      root,
      '-c',
      `core.quotePath=${quotes}`,
      'diff',
      '--cached',
      '--binary',
      '--no-renames',
      `--output=${output}`,
    );

    const patch = readFileSync(output);
    const changes = changesIn(patch);
    expect(changes.map(({ path }) => path).sort()).toEqual(Object.keys(files).sort());
    expect(patchOf(changes)).toEqual(patch);
  });
  fc.assert(property, { seed: SEED, numRuns: 8 });
});

test('a JUnit report gives the tests that passed and no others, whatever their names', async () => {
  const names = fc.string({
    unit: fc.constantFrom('a', '1', 'a b', '<', '&', '&lt;', '"', '😀'),
    minLength: 1,
  });
  const tags = fc.constantFrom('system-out', 'failure', 'error', 'skipped');
  const escaped = (text: string) =>
    text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');

  const property = fc.asyncProperty(fc.array(fc.record({ name: names, tag: tags })), async (tests) => {
    const cases = tests.map(({ name, tag }) => `<testcase name="${escaped(name)}"><${tag}/></testcase>`);
    const passed = tests.filter(({ tag }) => tag === 'system-out').map(({ name }) => `suite > ${name}`);

    expect(await passedTests(`<testsuite name="suite">${cases.join('')}</testsuite>`)).toEqual(passed.sort());
  });
  await fc.assert(property, { seed: SEED, numRuns: 50 });
});
