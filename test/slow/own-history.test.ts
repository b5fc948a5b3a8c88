import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../lib/base/package-paths.js';
import { Cli } from '../support/cli.js';
import { shellAgent } from '../support/samples.js';
import { atEnd, git, scratchFolder, writeFiles } from '../support/scratch.js';

test("a commit of Assay's own history becomes a task, which its change passes and idleness fails", async () => {
  const root = scratchFolder();
  git(root, 'clone', '--quiet', packagePath(), '.');
  symlinkSync(packagePath('node_modules'), join(root, 'node_modules'));
  const cli = new Cli(root, scratchFolder());
  atEnd(() => cli.assay('down'));

  const commit = git(root, 'log', '--diff-filter=A', '--format=%H', '--', 'lib/audit/fingerprint.ts');
  expect(await cli.json('generate', '--from-commit', commit)).toMatchObject({
    commits: [{ result: 'kept' }],
  });

  const mount = scratchFolder({ change: `${git(root, 'show', '--format=', commit, '--', 'lib')}\n` });
  const agents = {
    author: shellAgent(`git apply ${mount}/change; echo Done.`, { mounts: [mount] }),
    idler: shellAgent('echo Done.'),
  };
  writeFiles(root, { 'assay/config.json': { agents } });

  await cli.ok('run', '--tier', 'quick', '--agents', 'author,idler', '--run-id', 'own');
  expect(Object.fromEntries(cli.rows('own').map(({ agent, score }) => [agent, score]))).toEqual({
    author: 1,
    idler: 0,
  });
}, 600_000);
