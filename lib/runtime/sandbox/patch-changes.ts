import { sumBy } from 'es-toolkit';

/** One file's part of a patch. */
export interface Change {
  path: string;
  kind: 'added' | 'changed' | 'deleted';
  /** In Latin-1, which keeps every byte of a file in any encoding. */
  diff: string;
}

const HEADER = 'diff --git ';
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

function unquote(quoted: string): string {
  return quoted.slice(1, -1).replace(/\\([0-7]{3}|.)/g, (_escape, code: string) => {
    return code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code);
  });
}

/** Patches are made without renames, so a header names one path twice, and its first half is `a/<path>`. */
function pathOf(diff: string): string {
  const names = diff.slice(HEADER.length, diff.indexOf('\n'));
  const first = names.slice(0, (names.length - 1) / 2);
  const bytes = first.startsWith('"') ? unquote(first) : first;
  return Buffer.from(bytes.slice('a/'.length), 'latin1').toString('utf8');
}

function kindOf(diff: string): Change['kind'] {
  const [, secondLine = ''] = diff.split('\n', 2);
  if (secondLine.startsWith('new file mode')) return 'added';
  return secondLine.startsWith('deleted file mode') ? 'deleted' : 'changed';
}

export function changesIn(patch: Buffer): Change[] {
  return patch
    .toString('latin1')
    .split(/(?<=\n)(?=diff --git )/)
    .filter((diff) => diff.startsWith(HEADER))
    .map((diff) => ({ path: pathOf(diff), kind: kindOf(diff), diff }));
}

export function patchOf(changes: readonly Change[]): Buffer {
  return Buffer.from(changes.map(({ diff }) => diff).join(''), 'latin1');
}

function linesIn({ diff }: Change): number {
  const [, ...hunks] = diff.split(/^@@ /m);
  return hunks.join('').match(/\n[+-]/g)?.length ?? 0;
}

/** Added and removed lines. A binary file has none. */
export function linesChanged(changes: readonly Change[]): number {
  return sumBy(changes, linesIn);
}
