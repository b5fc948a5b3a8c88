import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packagePath } from '../../lib/base/package-paths.js';
import { Cli } from '../support/cli.js';
import { atEnd, scratchFolder } from '../support/scratch.js';

test('the example of "npm start" ends in a decision on each arm', async () => {
  const cli = new Cli(packagePath('.cache', 'example'), scratchFolder());
  atEnd(() => cli.assay('down'));

  const { stdout } = await execa('node', [packagePath('examples', 'start.js')], {
    env: cli.env,
    extendEnv: false,
  });
  expect(stdout).toMatch(/^Adopt grep: .*A dry run.*\nAdopt bm25: /);
});
