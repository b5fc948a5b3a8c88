import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../lib/base/hash.js';
import { packagePath } from '../../lib/base/package-paths.js';

const SOURCE_FILE = /\.([cm]?js|ts|md)$/;
/** Minified files and data have longer lines than the code that an agent reads. */
const LONG_LINE = /^.{400}/m;

function* sourceFiles(folder: string): Generator<string> {
  const entries = readdirSync(folder, { withFileTypes: true });

  // In a fixed but mixed order, so that a short text does not come from one package.
  for (const entry of entries.sort((a, b) => sha256(a.name).localeCompare(sha256(b.name)))) {
    if (entry.isDirectory()) yield* sourceFiles(join(folder, entry.name));
    else if (entry.isFile() && SOURCE_FILE.test(entry.name)) yield join(folder, entry.name);
  }
}

/** Pages of real source code, from `node_modules`, which compress as an agent's reading does. */
export function sourcePages(count: number, characters: number): string[] {
  const pages: string[] = [];
  const seen = new Set<string>();
  let rest = '';

  for (const file of sourceFiles(packagePath('node_modules'))) {
    const text = readFileSync(file, 'utf8');
    if (LONG_LINE.test(text) || seen.has(sha256(text))) continue;
    seen.add(sha256(text));

    for (rest += text; rest.length >= characters; rest = rest.slice(characters)) {
      if (pages.push(rest.slice(0, characters)) === count) return pages;
    }
  }
  // Cells share no text but their openings, so a page that two of them read is stored for each.
  return Array.from({ length: count }, (_, index) => pages[index % pages.length] ?? '');
}
