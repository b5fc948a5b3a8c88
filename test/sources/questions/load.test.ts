import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { InputError } from '../../../lib/base/input-error.js';
import { fact, loadFrom, SEEDED } from '../../support/questions.js';

const valid = { id: 'S4', cls: 'lookup', prompt: 'Où?', checklist: [fact('f2', 'path', 'a.js')] };

test('a set gives items, leak probes and the paths that hold its key', async () => {
  const provenance = { evidence: ['a.js:3'], note: 'Traced.' };
  const loaded = await loadFrom({
    'core.json': {
      caveats: ['Small.'],
      questions: [
        { ...valid, provenance, leak_terms: ['secret'], _why: 'a comment' },
        { id: 'old', cls: 'lookup', prompt: 'Gone?', enabled: false },
      ],
    },
  });

  expect(loaded.source).toMatchObject({
    name: 'core',
    file: 'assay/questions/core.json',
    caveats: ['Small.'],
  });
  expect(loaded.items).toMatchObject([{ id: 'S4', grader: 'question', evidence: ['a.js:3'] }]);
  expect(loaded.leakProbes).toEqual([{ item: 'S4', texts: ['Où?', 'Traced.'], terms: ['secret'] }]);
  expect(loaded.keyPaths[0]).toMatch(/assay\/questions\/core\.json$/);
});

test.each([
  ['a bare array', 'core.json', JSON.stringify([valid])],
  ['YAML', 'core.yaml', stringify({ questions: [valid] })],
  ['comments and a trailing comma', 'core.json', `// mine\r\n[${JSON.stringify(valid)},]`],
  ['UTF-16', 'core.json', Buffer.from(`\uFEFF${JSON.stringify([valid])}`, 'utf16le')],
])('%s gives the same items', async (_, file, content) => {
  const { items } = await loadFrom({ 'core.json': { questions: [valid] } });
  expect((await loadFrom({ [file]: content })).items).toEqual(items);
});

test("a set in KX's shape is graded by KX's token F1", async () => {
  const { items } = await loadFrom({
    'kx.json': [{ id: 'T1-01', type: 'T1', query: 'Code?', truth: '409' }],
  });
  expect(items).toMatchObject([
    { cls: 'T1', prompt: 'Code?', key: { type: 'token-f1', profile: 'kx', gt: ['409'] } },
  ]);
});

describe('choosing a set', () => {
  const two = { 'core.json': [valid], 'extra.yaml': stringify([{ ...valid, id: 'E1' }]) };

  test.each(['extra', 'extra.yaml', 'assay/questions/extra.yaml'])('by %s', async (name) => {
    expect((await loadFrom(two, name)).items[0]?.id).toBe('E1');
  });

  test('says what to do when there are several, none, or none of that name', async () => {
    await expect(loadFrom(two)).rejects.toThrow(/core and extra\. Choose one with --set/);
    await expect(loadFrom({})).rejects.toThrow(/assay init/);
    await expect(loadFrom(two, 'cor')).rejects.toThrow(/Did you mean "core"/);
  });
});

test('a wrong matcher is reported with its file, line, question, fact and fix', async () => {
  const set = { questions: [{ ...valid, checklist: [fact('f2', 'anyof', ['a'])] }] };

  await expect(loadFrom({ 'core.json': set })).rejects.toThrow(
    'core.json:11  question "S4", fact "f2", match.type: unknown matcher type "anyof".\n' +
      'Did you mean "any-of"? The types are path, any-of, all-of, regex, symbol and near.',
  );
});

test.each([
  [{ checklist: undefined }, 'no way to grade it'],
  [{ checklist: [fact('f', 'regex', '(')] }, 'does not compile'],
  [{ checklist: [fact('f', 'near', ['a'])] }, 'two patterns'],
  [{ checklist: [fact('f', 'path', undefined)] }, 'this is missing'],
  [{ checklist: [fact('f', 'any-of', ['**'])] }, 'would match every answer'],
  [{ checklist: [fact('f', 'path', 'a'), fact('f', 'path', 'b')] }, '"f" is used twice'],
  [{ grader: { type: 'set' } }, 'has no truth'],
  [{ grader: { type: 'regex', gt: '[' } }, 'does not compile'],
  [{ grader: { type: 'llm' } }, 'Add a "rubric"'],
  [{ grader: { type: 'contain' } }, 'Did you mean "contains"'],
  [{ forbiden: [] }, 'Did you mean "forbidden"'],
  [{ prompt: ' ' }, 'this is empty'],
  [{ enabled: false }, 'no question to run'],
])('%j is refused', async (fields, message) => {
  await expect(loadFrom({ 'core.json': [{ ...valid, ...fields }] })).rejects.toThrow(message);
});

test('a repeated id and a newer version are refused', async () => {
  await expect(loadFrom({ 'a.json': [valid, valid] })).rejects.toThrow('"S4" is used twice');
  await expect(loadFrom({ 'a.json': { version: 2, questions: [valid] } })).rejects.toThrow('Upgrade Assay');
});

test('any value in any field either loads or is refused as bad input', async () => {
  const fields = fc.constantFrom('id', 'checklist', 'forbidden', 'grader', 'provenance', 'examples');

  await fc.assert(
    fc.asyncProperty(fields, fc.jsonValue({ maxDepth: 3 }), (field, value) =>
      loadFrom({ 'a.json': [{ ...valid, [field]: value }] }).then(
        ({ items }) => items.length === 1,
        (error: unknown) => error instanceof InputError,
      ),
    ),
    { ...SEEDED, numRuns: 100 },
  );
});

test('an empty YAML file is said to have no question', async () => {
  await expect(loadFrom({ 'core.yaml': '# Later.\n' })).rejects.toThrow('no question to run');
});
