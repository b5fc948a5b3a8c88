import { chmodSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { Cli } from '../support/cli.js';
import { sampleFiles } from '../support/samples.js';
import { scratchFolder, scratchRepository } from '../support/scratch.js';

const modeOf = (folder: string) => statSync(folder).mode & 0o777;

it('closes a state folder that an earlier release left open, but not a store that users share', async () => {
  const store = scratchFolder();
  const cli = new Cli(scratchRepository(sampleFiles(1, { store })), scratchFolder());
  const stateDir = join(cli.root, '.assay');
  mkdirSync(stateDir);
  for (const folder of [stateDir, store]) chmodSync(folder, 0o775);

  await cli.ok('runs');

  expect([modeOf(stateDir), modeOf(store)]).toEqual([0o700, 0o775]);
});
