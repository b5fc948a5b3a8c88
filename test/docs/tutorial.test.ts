import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../lib/base/package-paths.js';
import { Cli } from '../support/cli.js';
import { scratchFolder, scratchRepository, writeFiles } from '../support/scratch.js';

test("the tutorial's test of an edit is not refused on a host where bubblewrap does not work", async () => {
  const tutorial = readFileSync(packagePath('docs', 'tutorial.md'), 'utf8');
  const args = /^assay (run --against .*)$/m.exec(tutorial)?.[1]?.split(' ') ?? [];
  const tools = scratchFolder({ bwrap: '#!/bin/sh\nexit 1\n' });
  chmodSync(join(tools, 'bwrap'), 0o755);

  const constants = Array.from({ length: 8 }, (_, index) => `LIMIT_${index} = ${100 + index}\n`);
  const cli = new Cli(scratchRepository({ 'limits.py': constants.join('') }), scratchFolder(), {
    PATH: `${tools}:${process.env.PATH ?? ''}`,
    ASSAY_CACHE_DIR: scratchFolder(),
  });
  await cli.ok('init');
  writeFiles(cli.root, { 'CLAUDE.md': 'Answer with repository paths.\n' });

  expect((await cli.ok(...args, '--preflight-only')).stdout).toContain('private copies');
});
