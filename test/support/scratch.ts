import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';
import { commit, git, writeFiles, type Files } from './files.js';

export { commit, git, writeFiles, type Files };

const folders: string[] = [];
const cleanUps: (() => unknown)[] = [];

afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

/** Runs after the file's last test, before its folders are removed. */
export function atEnd(cleanUp: () => unknown): void {
  cleanUps.push(cleanUp);
}

/** A folder that is removed after the file's last test. */
export function scratchFolder(files: Files = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'assay-test-')));
  folders.push(folder);
  writeFiles(folder, files);
  return folder;
}

export function scratchRepository(files: Files): string {
  const root = scratchFolder();
  git(root, 'init', '--quiet', '--initial-branch=main');
  commit(root, files);
  return root;
}
