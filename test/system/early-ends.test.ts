import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { execa } from 'execa';
import { packagePath } from '../../lib/base/package-paths.js';
import type { Report } from '../../lib/results/analysis/report.js';
import { fingerprintsUnder } from '../support/long-conversations.js';
import { testProject } from '../support/project.js';
import { BARE, sampleFiles, shellAgent } from '../support/samples.js';
import { scratchFolder } from '../support/scratch.js';

const defaults = { agents: ['script'], reps: 1, concurrency: 16 };

it('stops early under --until-decided, with the verdict', async () => {
  const agents = { script: shellAgent('grep -q Hint && echo src/answer.txt || echo unsure') };
  const cli = testProject(
    sampleFiles(100, { defaults, arms: { plain: {}, hinted: { promptPrefix: 'Hint.' } }, agents }),
  );
  const { run, comparisons } = await cli.json<Report>(
    'run',
    '--run-id',
    'early',
    '--until-decided',
    '--concurrency',
    '4',
    ...BARE,
  );

  expect(run.status).toBe('complete');
  expect(cli.rows('early').length).toBeLessThan(60);
  expect(comparisons.find(({ metric, class: cls }) => metric === 'score' && cls === null)).toMatchObject({
    a: 'hinted',
    verdict: 'better',
  });

  const before = fingerprintsUnder(cli.runFile('early'));
  await cli.ok('resume', 'early');
  expect(fingerprintsUnder(cli.runFile('early'))).toEqual(before);
});

it('says that the disk is full, and loses no row by it', async () => {
  const [store, logs] = [scratchFolder(), scratchFolder()];
  const agents = { script: shellAgent('sleep 0.3; echo src/answer.txt') };
  const cli = testProject(
    sampleFiles(8, { defaults: { ...defaults, concurrency: 1 }, arms: { grep: {} }, agents, store }),
  );

  const script = packagePath('test', 'fixtures', 'fill-the-disk.sh');
  const assay = [process.execPath, packagePath('dist', 'client', 'main.js')];
  await execa('unshare', ['--map-root-user', '--mount', 'sh', script, store, logs, ...assay], {
    cwd: cli.root,
    env: cli.env,
    extendEnv: false,
  });

  expect(readFileSync(join(logs, 'full'), 'utf8')).toMatch(
    /The disk that holds .* is full\. Free some space[^]*exit 1/,
  );
  expect(
    cli.rows('disk').map(({ attempts }) => attempts.filter(({ outcome }) => outcome === 'ok').length),
  ).toEqual(Array(8).fill(1));
});
