import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { InputError } from '../../../../lib/base/input-error.js';
import { packagePath } from '../../../../lib/base/package-paths.js';
import { projectRubrics, readPreset } from '../../../../lib/sources/tasks/rubrics/preset.js';
import { readRubric } from '../../../../lib/sources/tasks/rubrics/rubric.js';
import { SEEDED } from '../../../support/questions.js';
import { scratchFolder } from '../../../support/scratch.js';

const craft = readFileSync(packagePath('config/rubrics/craft.md'), 'utf8');
const example = (level: string) =>
  `\n### Example 3 — ${level}\n\n**Artifact:** a\n**Verdict:** ${level}\n**Reasoning:** b\n`;
const read = (text: string) => readRubric(join(scratchFolder({ 'craft.md': text }), 'craft.md'));

function readWeights(weights: [name: string, weight: number][], files = {}) {
  const rubrics = JSON.stringify(weights.map(([name, weight]) => ({ name, weight })));
  const preset = `---\nname: mine\nversion: 1.0.0\napplies_to: [cli]\ndescription: Mine\nrubrics: ${rubrics}\n---\n`;
  const library = projectRubrics(
    scratchFolder({ 'assay/rubrics/composition-presets/mine.md': preset, ...files }),
  );
  return readPreset(library.presets.get('mine') ?? '', library);
}

test('the shipped presets load, and use every shipped rubric', async () => {
  const library = projectRubrics(scratchFolder());
  const presets = await Promise.all([...library.presets.values()].map((file) => readPreset(file, library)));
  const used = presets.flatMap(({ rubrics }) => rubrics.map(({ name }) => name));

  expect(presets).toHaveLength(4);
  expect(new Set(used)).toEqual(new Set(library.rubrics.keys()));
});

test.each([
  ['another name', craft.replace('name: craft', 'name: art'), /craft\.md:2 {2}name: .*"craft"/],
  ['a weight over 1', craft.replace('0.05', '5'), /:4 {2}weight_default: give a number from 0 to 1/],
  ['an unknown project type', craft.replace('cli]', 'clii]'), /applies_to\.3: .*\nDid you mean "cli"/],
  ['a threshold of PASS', craft.replace('threshold: WARN', 'threshold: PASS'), /:6 {2}hard_fail_threshold/],
  ['no title', craft.replace('# Craft\n', ''), /the title is missing/],
  [
    'a heading that is only in a code block',
    craft.replace('## Intent', '```\n## Intent\n```'),
    /"## Intent" is missing/,
  ],
  [
    'sections out of order',
    `${craft.replace('## Intent', '## Aside')}\n## Intent\n\nLate.`,
    /"Criteria": it comes too early/,
  ],
  [
    'no WARN row',
    craft.replace(/^\| WARN.*\n/m, ''),
    /:21 {2}section "Grading": its table has no row for WARN/,
  ],
  ['a hyphen in an example', craft.replace('1 — PASS', '1 - PASS'), /with an em dash/],
  ['an example with no reasoning', craft.replace('**Reasoning:**', ''), /has no Reasoning/],
  ['no FAIL example', craft.replace('2 — FAIL', '2 — WARN'), /1 PASS and 0 FAIL/],
  ['lopsided examples', craft + example('PASS').repeat(2), /3 PASS and 1 FAIL/],
  ['201 lines', craft + 'x\n'.repeat(202 - craft.split('\n').length), /at most 200 lines, and this has 201/],
])('refuses a rubric with %s', async (_name, text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test('accepts 200 lines, three examples and Windows line ends', async () => {
  const text = craft + example('PASS');
  const padded = text + 'x\n'.repeat(201 - text.split('\n').length);
  expect(await read(`\uFEFF${padded.replaceAll('\n', '\r\n')}`)).toMatchObject({ hardFailAt: 'WARN' });
});

test.each([0.49, 0.51])('accepts weights of 0.5 and %f', async (weight) => {
  expect(
    (
      await readWeights([
        ['craft', 0.5],
        ['functionality', weight],
      ])
    ).rubrics,
  ).toHaveLength(2);
});

test.each([
  ['functionality', 0.489, /mine\.md:6 {2}rubrics: the weights sum to 0.989/],
  ['functionality', 0.511, /the weights sum to 1.011/],
  ['craft', 0.5, /"craft" is listed twice/],
  ['functionalty', 0.5, /Did you mean "functionality"/],
])('refuses a preset of craft at 0.5 and %s at %f', async (name, weight, message) => {
  await expect(
    readWeights([
      ['craft', 0.5],
      [name, weight],
    ]),
  ).rejects.toThrow(message);
});

test("a project's rubric takes the place of the shipped one", async () => {
  const own = { 'assay/rubrics/craft.md': craft.replace('threshold: WARN', 'threshold: FAIL') };
  expect((await readWeights([['craft', 1]], own)).rubrics).toMatchObject([{ hardFailAt: 'FAIL' }]);
});

test('a rubric whose extension is in capitals is found', async () => {
  const files = { 'assay/rubrics/loud.MD': craft.replace('name: craft', 'name: loud') };
  expect((await readWeights([['loud', 1]], files)).rubrics).toMatchObject([{ name: 'loud' }]);
});

test('a damaged rubric keeps all five sections, or is refused by its name', async () => {
  const lines = craft.split('\n');
  const scraps = fc.constantFrom('', '---', '```', '## Intent', '###', '|', '- [', 'name: *a', '<!--', '\0');
  const edits = fc.array(fc.tuple(fc.nat(lines.length - 1), scraps), { minLength: 1, maxLength: 3 });

  const property = fc.asyncProperty(edits, async (changes) => {
    const changed = new Map(changes);
    const said = await read(lines.map((line, index) => changed.get(index) ?? line).join('\n')).then(
      ({ text }) => text,
      (error: unknown) => (error instanceof InputError ? error.message : error),
    );
    expect(said).toMatch(/craft\.md|^## Intent.+## Criteria.+## Grading.+## Anti-patterns.+## Few-Shot/s);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 60 });
});
