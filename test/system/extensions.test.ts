import { expect, it } from '@jest/globals';
import { processesWith } from '../../lib/base/processes.js';
import { until } from '../support/cli.js';
import { Cluster } from '../support/cluster.js';
import { testProject } from '../support/project.js';
import { BUCKET } from '../support/s3.js';
import { BARE, sampleFiles } from '../support/samples.js';
import { atEnd, scratchFolder, writeFiles } from '../support/scratch.js';

const MODULE = 'assay/extensions/mine.js';

it('runs a command grader and an extension on a worker that has no checkout', async () => {
  const cluster = await Cluster.start(scratchFolder());
  atEnd(() => cluster.stop());

  const config = {
    store: `s3://${BUCKET}/team`,
    extensions: [MODULE],
    defaults: { agents: ['shouter'], reps: 1 },
    arms: { grep: {} },
  };
  const cli = testProject(
    {
      'README.md': 'Hello.',
      'assay/config.json': config,
      'node_modules/shout/index.js': 'module.exports = (text) => text.toUpperCase();',
      '.gitignore': 'node_modules',
      'assay/grade.sh': `grep -q '"SAY B"' && cat assay/right.json || echo '{"score": 0}'`,
      'assay/right.json': { score: 1 },
      [MODULE]: `import { hostname } from 'node:os';
        import shout from 'shout';
        const byCommand = { type: 'command', command: ['sh', 'assay/grade.sh'], files: ['assay/right.json'] };
        export const sources = { mine: { load: () => [
          { id: 'a', cls: 'say', prompt: 'say a', grader: { type: 'loud' } },
          { id: 'b', cls: 'say', prompt: 'say b', grader: byCommand },
        ] } };
        export const graders = {
          loud: { grade: ({ item, answer }) => ({ score: Number(answer === shout(item.prompt)), detail: hostname() }) },
        };
        export const agents = { shouter: { run: ({ prompt }) => shout(prompt) } };`,
    },
    cluster.env,
  );
  await cluster.addMachine(cli, 2);
  await cli.ok('run', '--run-id', 'away', ...BARE);

  expect(Object.fromEntries(cli.rows('away').map((row) => [row.id, row]))).toMatchObject({
    a: { score: 1, grade_detail: 'machine-1' },
    b: { score: 1 },
  });
});

it('names an extension whose import never ends, and leaves no process of it', async () => {
  const cli = testProject(sampleFiles(1, { extensions: [MODULE] }));
  writeFiles(cli.root, { [MODULE]: 'for (;;);' });

  expect(await cli.assay('run', '--preflight-only')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`${MODULE}  importing the extension did not finish in 20 s`),
  });
  await until(() => processesWith(`HOME=${String(cli.env.HOME)}`).length === 0, 5000);
});
