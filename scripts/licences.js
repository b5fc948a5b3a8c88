import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

async function licenceOf(folder) {
  const { name, version, license } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? await readFile(join(folder, file), 'utf8') : license;
  return `${name} ${version}\n\n${text.trim()}\n`;
}

/** The licence of every package that one of `files` is in. */
export async function licencesOf(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const licences = await Promise.all([...folders].map(licenceOf));
  return [...new Set(licences)].sort().join(`\n${'-'.repeat(80)}\n\n`);
}
