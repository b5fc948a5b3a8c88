import { describe, expect, it } from '@jest/globals';
import { loadSet } from '../../../lib/sources/questions/load.js';
import { openProject } from '../../../lib/storage/project/project.js';
import type { Files } from '../../support/files.js';
import { scratchRepository } from '../../support/scratch.js';

const MODULE = 'assay/extensions/mine.js';

async function load(files: Files, set?: string, extensions = [MODULE]) {
  const root = scratchRepository({ 'assay/config.json': { extensions }, ...files });
  return loadSet(await openProject({ repo: root }), set);
}

const asking = (grader: object) => ({
  'assay/questions/own.json': [{ id: 'Q1', cls: 'lookup', prompt: 'Where?', grader }],
});
const grading = (body: string) => ({
  [MODULE]: `export const graders = {\n  mine: { grade(input) {\n${body}\n} } };`,
  ...asking({ type: 'mine' }),
});

describe('a module is named, with the fix, when it', () => {
  it.each([
    [
      'is missing',
      undefined,
      /config\.json:\d+ {2}extensions\.0: there is no file assay\/extensions\/mine\.js/,
    ],
    ['does not parse', '\nexport const = 1;', /mine\.js:2 {2}the extension cannot be loaded/],
    ['imports what is not installed', "import 'none-such';", /mine\.js:1 .*Could not resolve "none-such"/],
    ['throws', "\n\nthrow new Error('No licence.');", /mine\.js {2}importing[^]*No licence\.[^]*mine\.js:3/],
    ['waits for ever', 'await new Promise(() => {});', /mine\.js {2}importing[^]*never settles/],
    ['exits', 'process.exit(0);', /mine\.js {2}importing[^]*It exited/],
    ['has only a default export', 'export default { graders: {} };', /adds nothing: it exports "default"/],
    ['misspells an export', 'export const grader = {};', /exports "grader"\. Did you mean "graders"/],
    [
      'misnames the time limit',
      'export const graders = { a: { grade() {}, timeout: 5 } };',
      /Did you mean "timeoutMs"/,
    ],
    ['has a list of graders', 'export const graders = [];', /mine\.js {2}graders: give an object/],
    [
      'has a bare function',
      'export const graders = { a() {} };',
      /graders\.a: give an object with a function "grade"/,
    ],
    ['misnames a function', 'export const sources = { a: { read() {} } };', /sources\.a: .*function "load"/],
    ['takes a name of Assay', 'export const agents = { api: { run() {} } };', /Assay already has "api"/],
  ])('%s', async (_how, text, message) => {
    await expect(load(text === undefined ? {} : { [MODULE]: text })).rejects.toThrow(message);
  });

  it('takes a name of another module', async () => {
    const files = grading('return { score: 0 };');
    await expect(load({ ...files, 'other.js': files[MODULE] }, 'own', [MODULE, 'other.js'])).rejects.toThrow(
      `other.js  graders: ${MODULE} already has "mine"`,
    );
  });
});

describe("an extension's grader is named before any run when it", () => {
  it.each([
    [
      'throws',
      'JSON.parse(input.answer);',
      /own\.json:\d+ {2}question "Q1": the grader "mine"[^]*SyntaxError[^]*mine\.js:3/,
    ],
    ['returns nothing', '', /gave null\. Give \{ "score"/],
    ['misspells a field', "return { score: 1, details: '' };", /gave "details"\. Did you mean "detail"/],
    ['returns a bare number', 'return 1;', /gave 1\. Give/],
    ['returns a percentage', 'return { score: 80 };', /whose "score" cannot be used/],
    ['returns NaN', 'return { score: 0 / 0 };', /"NaN"\}, whose "score" cannot be used/],
  ])('%s', async (_how, body, message) => {
    await expect(load(grading(body))).rejects.toThrow(message);
  });

  it('hangs', async () => {
    const files = { ...grading('for (;;);'), ...asking({ type: 'mine', timeoutMs: 500 }) };
    await expect(load(files)).rejects.toThrow(`the grader "mine" of ${MODULE} did not finish in 0.5 s`);
  });

  it('fails only on the options of a later question', async () => {
    const question = (id: string, options: object) => ({
      id,
      cls: 'a',
      prompt: id,
      grader: { type: 'mine', options },
    });
    const files = {
      ...grading('return { score: input.item.options.top };'),
      'assay/questions/own.json': [question('Q1', { top: 1 }), question('Q2', { tpo: 1 })],
    };
    await expect(load(files)).rejects.toThrow('question "Q2"');
  });

  it('is misspelt', async () => {
    const files = { ...grading('return { score: 0 };'), ...asking({ type: 'mien' }) };
    await expect(load(files)).rejects.toThrow('Did you mean "mine"?');
  });
});

describe('a source is named when it', () => {
  it.each([
    [
      'throws',
      "load() { throw new Error('Offline.'); }",
      /the source "mine" of .*mine\.js failed[^]*Offline\./,
    ],
    ['hangs', 'timeoutMs: 500, load() { for (;;); }', /the source "mine" .* did not finish/],
    ['returns nothing', 'load() {}', /source "mine" {2}"load" gave null/],
    ['returns no question', 'load: () => []', /source "mine" {2}the set has no question/],
    [
      'returns a bad question',
      "load: () => [{ id: 7, cls: 'a' }]",
      /source "mine" {2}.*prompt: this is missing/,
    ],
  ])('%s', async (_how, fields, message) => {
    const files = { [MODULE]: `export const sources = { mine: { ${fields} } };` };
    await expect(load(files, 'mine')).rejects.toThrow(message);
  });
});

describe('a command grader is named before any run when it', () => {
  it.each([
    ['has no command', {}, /has no program\. Add a "command"/],
    ['is one text', { command: 'node grade.js' }, /give a list of words/],
    ['is not installed', { command: ['none-such'] }, /the grader "none-such" could not be started/],
    [
      'names no file that is there',
      { command: ['node', 'assay/gone.js'] },
      /file assay\/gone\.js does not exist/,
    ],
    [
      'reads a file that is not stored',
      { command: ['sh', '-c', 'cat score.json'] },
      /No such file[^]*"files"/,
    ],
    ['lists a file that is not there', { command: ['true'], files: ['gone'] }, /file gone does not exist/],
    ['lists a file outside', { command: ['true'], files: ['..'] }, /is not inside the repository/],
    [
      'prints more than its score',
      { command: ['sh', '-c', 'echo Hello; echo {}'] },
      /printed "Hello\\n\{\}"/,
    ],
    [
      'prints a score and fails',
      { command: ['sh', '-c', `echo '{"score":1}'; exit 3`] },
      /exited with code 3/,
    ],
  ])('%s', async (_how, grader, message) => {
    const files = { 'score.json': { score: 1 }, ...asking({ type: 'command', ...grader }) };
    await expect(load(files, 'own', [])).rejects.toThrow(message);
  });
});
