import { readFile, writeFile } from 'node:fs/promises';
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

/** Stars of the same length take each secret's place, so that offsets in a binary file still hold. */
export function withoutSecrets(text: string, secrets: string[]): string {
  return secrets.reduce((clean, secret) => clean.replaceAll(secret, '*'.repeat(secret.length)), text);
}

/** Blanks the tokens that an install wrote down, as some do with the address of their registry. */
export async function blankSecrets(folder: string, secrets: string[]): Promise<void> {
  for (const file of await filesHolding(secrets, folder, { binary: true })) {
    await writeFile(file, withoutSecrets(await readFile(file, 'latin1'), secrets), 'latin1');
  }
}
