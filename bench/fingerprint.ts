import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { makeScratchFolder, removeFolder } from '../lib/base/folders.js';
import { git, NEUTRAL_GIT } from '../lib/base/git.js';
import { packagePath } from '../lib/base/package-paths.js';
import { median, repeat, single, type Figure } from './figure.js';

const FILES = 50_000;
const FILES_IN_A_FOLDER = 50;
const SAMPLES = 3;

async function makeRepository(root: string): Promise<void> {
  for (let file = 0; file < FILES; file++) {
    const folder = join(root, `dossier-é${Math.floor(file / FILES_IN_A_FOLDER)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.txt`), String(file % FILES_IN_A_FOLDER));
  }

  for (const args of [['init'], ['add', '--all'], ['commit', '--quiet', '--message=Add files']]) {
    await git(root, args, { env: NEUTRAL_GIT });
  }
}

async function timeAudit(root: string): Promise<number> {
  const command = [packagePath('dist/client/main.js'), 'audit', '--json'];
  const { stdout, durationMs } = await execa(process.execPath, command, { cwd: root });

  const counted = (JSON.parse(stdout) as { tracked_file_count: number }).tracked_file_count;
  if (counted !== FILES) throw new Error(`The audit counted ${counted} of ${FILES} files.`);
  return durationMs / 1000;
}

/** The median time of the whole `assay audit` command, start-up included, on a generated repository. */
export async function measureFingerprint(): Promise<Figure[]> {
  const root = await makeScratchFolder();

  try {
    await makeRepository(root);
    const seconds = median(await repeat(SAMPLES, () => timeAudit(root)));
    return [single('`assay audit` on 50,000 files', seconds, ' s', { target: { atMost: 2 } })];
  } finally {
    await removeFolder(root);
  }
}
