import { execa } from 'execa';

/** The files under `folder` that hold any of some texts. Binary ones count only when asked for. */
export async function filesHolding(
  texts: string[],
  folder: string,
  { binary = false } = {},
): Promise<string[]> {
  if (texts.length === 0) return [];

  const { rgPath } = await import('@vscode/ripgrep');
  const flags = [
    '--no-config',
    '--files-with-matches',
    '--null',
    '--fixed-strings',
    '--hidden',
    '--no-ignore',
  ];
  const found = await execa(rgPath, [...flags, ...(binary ? ['--text'] : []), '--file', '-', folder], {
    input: texts.join('\n'),
    reject: false,
  });

  // It exits with 1 when there is none.
  if (found.failed && found.exitCode !== 1)
    throw new Error(`${folder} could not be searched: ${found.stderr}`);
  return found.stdout.split('\0').filter(Boolean);
}
