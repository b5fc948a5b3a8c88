import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { packagePath } from '../../lib/base/package-paths.js';
import type { Report } from '../../lib/results/analysis/report.js';
import { Cli } from '../support/cli.js';
import { atEnd, git, scratchFolder } from '../support/scratch.js';

const RELEASES = packagePath('test', 'fixtures', 'releases');
const withTasks = readdirSync(RELEASES).filter((version) => existsSync(join(RELEASES, version, 'tasks')));

const meansOf = ({ groups }: Report, metric: string) =>
  Object.fromEntries(
    groups.map(({ agent, metrics }) => [agent, [metrics[metric]?.mean, metrics[metric]?.n]]),
  );
const CONTROLS = { solution: [1, 2], nothing: [0, 2] };

describe.each(withTasks)('the tasks that release %s stored', (version) => {
  const stored = (name: string) => join(RELEASES, version, 'tasks', name);
  const cli = new Cli(scratchFolder(), scratchFolder());
  atEnd(() => cli.assay('down'));

  git(cli.root, 'clone', '--quiet', stored('repository.bundle'), '.');
  cpSync(stored('work'), join(cli.root, 'assay/tasks/work'), { recursive: true });
  cpSync(stored('run'), cli.runFile('sample'), { recursive: true });

  it('still run, and still tell the solution from no change', async () => {
    const report = await cli.json<Report>('run', '--agents', 'solution,nothing', '--reps', '1');
    expect(report.run.id).not.toBe('sample');
    expect(meansOf(report, 'score')).toEqual(CONTROLS);
  });

  it('have a run that opens with its scores, behaviours and patches', async () => {
    const report = await cli.json<Report>('report', 'sample');
    const solved = cli.rows('sample').find(({ agent }) => agent === 'solution');

    expect(meansOf(report, 'score')).toEqual(CONTROLS);
    expect(meansOf(report, 'behaviour:edits-rules')).toEqual(CONTROLS);
    expect((await cli.ok('show', 'sample', solved?.cell ?? '')).stdout).toContain(
      'candidateAge >= minimumAge',
    );
  });
});
