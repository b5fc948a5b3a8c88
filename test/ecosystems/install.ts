/** Installs into .cache/ecosystems the package managers that a machine with Go, Rust, Java and Python may lack. */
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { findConda } from '../../lib/base/tool-cache.js';
import { writeFiles } from '../support/files.js';
import { TOOLS_FOLDER as FOLDER } from './places.js';

const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd: FOLDER, stdio: 'inherit' });

if (!existsSync(join(FOLDER, 'made'))) {
  rmSync(FOLDER, { recursive: true, force: true });
  writeFiles(FOLDER, {
    'package.json': { private: true, dependencies: { pnpm: '10', yarn: '1', bun: '1' } },
  });
  run('npm', 'install', '--silent', '--no-audit', '--no-fund');

  run('python3', '-m', 'venv', 'python');
  run('python/bin/pip', 'install', '--quiet', 'uv', 'poetry');

  const gradle = [
    '--prefix',
    join(FOLDER, 'gradle'),
    '--override-channels',
    '--channel',
    'conda-forge',
    '--no-deps',
  ];
  run(findConda() ?? 'micromamba', 'create', '--yes', '--quiet', ...gradle, 'gradle=9');
  writeFiles(FOLDER, { made: '' });
}
