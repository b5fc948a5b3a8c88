import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { makeScratchFolder, removeFolder } from '../lib/base/folders.js';
import { git, NEUTRAL_GIT } from '../lib/base/git.js';
import { packagePath } from '../lib/base/package-paths.js';

const FILES_IN_A_FOLDER = 50;
const SAMPLES = 3;

async function makeRepository(root: string, files: number): Promise<void> {
  for (let file = 0; file < files; file++) {
    const folder = join(root, `dossier-é${Math.floor(file / FILES_IN_A_FOLDER)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.txt`), String(file % FILES_IN_A_FOLDER));
  }

  for (const args of [['init'], ['add', '--all'], ['commit', '--quiet', '--message=Add files']]) {
    await git(root, args, { env: NEUTRAL_GIT });
  }
}

/** The median time of the whole `assay audit` command, start-up included, on a generated repository. */
export async function measureFingerprint(files = 50_000): Promise<{ files: number; seconds: number }> {
  const root = await makeScratchFolder();
  const seconds: number[] = [];

  try {
    await makeRepository(root, files);

    while (seconds.length < SAMPLES) {
      const audit = await execa(process.execPath, [packagePath('dist/client/main.js'), 'audit', '--json'], {
        cwd: root,
      });
      const counted = (JSON.parse(audit.stdout) as { tracked_file_count: number }).tracked_file_count;
      if (counted !== files) throw new Error(`The audit counted ${counted} of ${files} files.`);
      seconds.push(audit.durationMs / 1000);
    }
    return { files, seconds: seconds.sort((a, b) => a - b)[SAMPLES >> 1] ?? Number.NaN };
  } finally {
    await removeFolder(root);
  }
}
