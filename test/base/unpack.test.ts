import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import * as tar from 'tar';
import { unpack } from '../../lib/base/unpack.js';
import { scratchFolder } from '../support/scratch.js';

test.each([1, 200])('all of %i files are whole as soon as an archive is unpacked', async (count) => {
  const names = Array.from({ length: count }, (_, index) => `file-${index}`);
  const source = scratchFolder(Object.fromEntries(names.map((name) => [name, name])));
  const target = scratchFolder();
  await unpack(await buffer(tar.create({ cwd: source, gzip: true }, names)), target);

  expect(names.map((name) => readFileSync(join(target, name), 'utf8'))).toEqual(names);
});

test('a file that cannot be written fails the unpacking', async () => {
  const source = scratchFolder({ first: 'text', second: 'text' });
  const target = scratchFolder({ 'first/in-the-way': '' });
  const archive = await buffer(tar.create({ cwd: source, gzip: true }, ['first', 'second']));

  await expect(unpack(archive, target)).rejects.toThrow(/ENOTEMPTY.*first/);
});
