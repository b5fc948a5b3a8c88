import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Cli, type Environment } from '../test/support/cli.js';
import { commit, git, type Files } from '../test/support/files.js';

/** Runs `use` in a new repository, then stops its service and removes it. */
export async function withProject<T>(
  files: Files,
  use: (cli: Cli) => Promise<T>,
  env: Environment = {},
): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'assay-bench-')));
  const cli = new Cli(join(folder, 'repository'), join(folder, 'home'), env);

  for (const name of ['repository', 'home']) mkdirSync(join(folder, name));
  git(cli.root, 'init', '--quiet');
  commit(cli.root, files);

  try {
    return await use(cli);
  } finally {
    await cli.assay('down');
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
