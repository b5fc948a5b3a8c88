import { countBy } from 'es-toolkit';
import { execa } from 'execa';

async function search(texts: string[], folders: string[], flags: string[]): Promise<string> {
  if (texts.length === 0 || folders.length === 0) return '';

  const { rgPath } = await import('@vscode/ripgrep');
  const everywhere = ['--no-config', '--fixed-strings', '--hidden', '--no-ignore'];
  const found = await execa(rgPath, [...everywhere, ...flags, '--file', '-', ...folders], {
    input: texts.join('\n'),
    reject: false,
  });

  // It exits with 1 when there is none.
  if (found.failed && found.exitCode !== 1)
    throw new Error(`${folders.join(', ')} could not be searched: ${found.stderr}`);
  return found.stdout;
}

/** The files under `folder` that hold any of some texts. Binary ones count only when asked for. */
export async function filesHolding(
  texts: string[],
  folder: string,
  { binary = false } = {},
): Promise<string[]> {
  const flags = ['--files-with-matches', '--null', ...(binary ? ['--text'] : [])];
  return (await search(texts, [folder], flags)).split('\0').filter(Boolean);
}

/** How often each text of one line is in the files under some folders. */
export async function countTexts(texts: string[], folders: string[]): Promise<Map<string, number>> {
  // Of two texts that match at one place, the first is reported.
  const longestFirst = texts.toSorted((a, b) => b.length - a.length);
  const found = await search(longestFirst, folders, ['--only-matching', '--no-filename', '--no-line-number']);
  return new Map(Object.entries(countBy(found.split('\n').filter(Boolean), String)));
}
