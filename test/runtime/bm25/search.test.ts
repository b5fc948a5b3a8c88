import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { execa } from 'execa';
import fc from 'fast-check';
import { programPath } from '../../../lib/base/package-paths.js';
import { buildIndex } from '../../../lib/runtime/bm25/build.js';
import { chunksOf, CODE_CHUNKING, DATASET_CHUNKING } from '../../../lib/runtime/bm25/chunking.js';
import { Bm25Index } from '../../../lib/runtime/bm25/search.js';
import { textFilesOf } from '../../../lib/runtime/bm25/text-files.js';
import { atEnd, scratchFolder, type Files } from '../../support/scratch.js';

async function indexOf(files: Files, chunking = CODE_CHUNKING): Promise<Bm25Index> {
  const folder = scratchFolder();
  await buildIndex(textFilesOf(scratchFolder(files)), folder, chunking);
  return new Bm25Index(folder);
}

const pathsFound = (index: Bm25Index, query: string) => index.search(query, 10).map(({ path }) => path);
const bm25 = (command: string, env: Record<string, string>) =>
  execa(process.execPath, [programPath('bm25'), command], { env, reject: false });

test('an MCP client finds a passage, with its place, in an index that the program built', async () => {
  const subject = scratchFolder({ 'src/cap.ts': 'const a = 1;\nholdTheCap();\n', 'other.md': 'nothing' });
  const env = { ASSAY_SUBJECT_DIR: subject, ASSAY_INDEX_DIR: scratchFolder(), ASSAY_CHUNKING: '{"lines":1}' };
  expect((await bm25('build', env)).stdout).toBe('Indexed 2 files as 3 chunks.');

  const client = new Client({ name: 'test', version: '1' });
  const args = [programPath('bm25'), 'serve'];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  atEnd(() => client.close());

  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['search']);
  expect((await client.callTool({ name: 'search', arguments: { query: 'hold' } })).content).toEqual([
    { type: 'text', text: '<hit path="src/cap.ts" lines="2-2" chars="13-27">\nholdTheCap();\n\n</hit>' },
  ]);
  expect((await client.callTool({ name: 'search', arguments: { query: 'a', k: 0 } })).isError).toBe(true);
});

test('git objects, links and binaries are not indexed', () => {
  const outside = scratchFolder({ 'key.txt': 'needle' });
  const subject = scratchFolder({ '.git/HEAD': 'needle', 'a.bin': 'needle\0', 'a.txt': 'needle' });
  symlinkSync(join(outside, 'key.txt'), join(subject, 'link.txt'));
  symlinkSync(outside, join(subject, 'linked'));

  expect([...textFilesOf(subject)].map(({ path }) => path)).toEqual(['a.txt']);
});

test('code is found by the parts of a name, by its path and in any script', async () => {
  const index = await indexOf({
    'a.ts': 'parseHTTPHeader()',
    'ledger/b.py': 'max_retries',
    'c.md': '検索 größe',
  });

  expect(pathsFound(index, 'http header')).toEqual(['a.ts']);
  expect(pathsFound(index, 'maxRetries')).toEqual(['ledger/b.py']);
  expect(pathsFound(index, 'ledger')).toEqual(['ledger/b.py']);
  expect(pathsFound(index, '索')).toEqual(['c.md']);
  expect(pathsFound(index, 'Größe')).toEqual(['c.md']);
});

test('a rare word outranks a common one, and a tie goes to the earlier path', async () => {
  const index = await indexOf(
    { c: 'common', a: 'common', z: 'rare', B: 'common', n: 'none' },
    DATASET_CHUNKING,
  );

  expect(pathsFound(index, 'common common common rare')).toEqual(['z', 'B', 'a', 'c']);
  expect(index.search('common', 2).map(({ path }) => path)).toEqual(['B', 'a']);
});

test('an empty subject gives an index that finds nothing', async () => {
  expect(pathsFound(await indexOf({}), 'anything')).toEqual([]);
});

test('chunks cover a text exactly, with spans in code points and true line numbers', () => {
  const text = fc.array(fc.constantFrom('a', '\n', '😀', 'é', ' '), { maxLength: 60 });
  const lines = fc.option(fc.integer({ min: 1, max: 4 }), { nil: undefined });

  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 9 }), lines, (points, characters, lines) => {
      const chunks = [...chunksOf(points.join(''), { ...DATASET_CHUNKING, characters, lines })];
      const lineOf = (point: number) => points.slice(0, point).join('').split('\n').length;

      expect(chunks.map((chunk) => chunk.text).join('')).toBe(points.join(''));
      for (const { text, start, end, firstLine, lastLine } of chunks) {
        expect(text).toBe(points.slice(start, end).join(''));
        expect(end - start).toBeLessThanOrEqual(characters);
        expect([firstLine, lastLine]).toEqual([lineOf(start), lineOf(end - 1)]);
      }
    }),
  );
});

test('overlapping chunks share their edges', () => {
  const chunks = [...chunksOf('abcdefgh', { ...DATASET_CHUNKING, characters: 4, overlap: 1 })];
  expect(chunks.map(({ text }) => text)).toEqual(['abcd', 'defg', 'gh']);
});

test('a misspelt chunking and an unbuilt index are refused with the fix', async () => {
  const env = { ASSAY_SUBJECT_DIR: scratchFolder(), ASSAY_INDEX_DIR: scratchFolder() };

  const built = await bm25('build', { ...env, ASSAY_CHUNKING: '{"charcters": 5}' });
  expect([built.exitCode, built.stderr]).toEqual([1, expect.stringContaining('Did you mean "characters"?')]);
  expect((await bm25('serve', env)).stderr).toContain('Run "build" first');
});
