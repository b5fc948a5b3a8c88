import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** File contents by path. Anything but text or bytes is written as JSON. */
export type Files = Record<string, string | Buffer | object>;

export function writeFiles(root: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** The files below a folder that hold a text, compressed or not. */
export function filesHolding(folder: string, text: string): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );

  return files
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) =>
      (file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file)).includes(text),
    );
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
