import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export async function ensureStateDir(stateDir: string): Promise<void> {
  await mkdir(stateDir, { recursive: true });
  await writeFile(join(stateDir, '.gitignore'), '*\n');
}
