import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from '@jest/globals';

/** File contents by path. Anything but text or bytes is written as JSON. */
export type Files = Record<string, string | Buffer | object>;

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

export function writeFiles(root: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** A folder that is removed after the file's last test. */
export function scratchFolder(files: Files = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'assay-test-')));
  folders.push(folder);
  writeFiles(folder, files);
  return folder;
}

export function git(root: string, ...args: string[]): string {
  const identity = [
    '-c',
    'user.name=Assay',
    '-c',
    'user.email=assay@example.invalid',
    '-c',
    'commit.gpgsign=false',
  ];
  return execFileSync('git', [...identity, ...args], { cwd: root, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Writes and commits files, and gives the commit. */
export function commit(root: string, files: Files, message = 'Change files'): string {
  writeFiles(root, files);
  git(root, 'add', '--all');
  git(root, 'commit', '--quiet', '--allow-empty', '--message', message);
  return git(root, 'rev-parse', 'HEAD');
}

export function scratchRepository(files: Files): string {
  const root = scratchFolder();
  git(root, 'init', '--quiet', '--initial-branch=main');
  commit(root, files);
  return root;
}
