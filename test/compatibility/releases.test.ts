import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { packagePath } from '../../lib/base/package-paths.js';
import type { CellRef } from '../../lib/domain/matrix.js';
import type { Report } from '../../lib/results/analysis/report.js';
import { Cli } from '../support/cli.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { runIn } from '../support/stored-run.js';

const RELEASES = packagePath('test', 'fixtures', 'releases');
const workflowBundle = { codePath: packagePath('dist', 'workflow-bundle.js') };

Runtime.install({
  logger: new DefaultLogger('ERROR'),
  shutdownSignals: [],
  telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' } } },
});

/** The errors of replaying each history with today's workflows. */
async function replay(texts: string[]): Promise<(string | undefined)[]> {
  const histories = texts.map((text) => JSON.parse(text) as { workflowId: string; history: object });
  const errors = [];
  for await (const { error } of Worker.runReplayHistories({ workflowBundle }, histories))
    errors.push(error?.name);
  return errors;
}

it('replays a cell of a large run that a worker with no local steps began, as in a rolling upgrade', async () => {
  const stored = readFileSync(join(RELEASES, '0.1.0', 'histories', 'cell-answered.json'), 'utf8');
  const asLarge = stored.replace(/(?<="data":")ey[^"]+/, (input) => {
    const ref = JSON.parse(Buffer.from(input, 'base64').toString()) as CellRef;
    expect(ref.cell).toContain('Q1');
    return Buffer.from(JSON.stringify({ ...ref, large: true })).toString('base64');
  });

  expect(await replay([asLarge])).toEqual([undefined]);
});

describe.each(readdirSync(RELEASES))('what release %s stored', (version) => {
  const read = (...parts: string[]) => readFileSync(join(RELEASES, version, ...parts), 'utf8');

  function withRun(): Cli {
    const cli = new Cli(scratchFolder(), scratchFolder());
    cpSync(join(RELEASES, version, 'run'), cli.runFile('sample'), { recursive: true });
    return cli;
  }

  it('replays, so that an upgrade strands no run, and would not if a step had changed', async () => {
    const histories = readdirSync(join(RELEASES, version, 'histories')).map((name) =>
      read('histories', name),
    );
    const changed = read('histories', 'cell-answered.json').replace('"name":"baseline"', '"name":"other"');

    expect(histories.length).toBeGreaterThanOrEqual(6);
    expect(await replay([...histories, changed])).toEqual([
      ...histories.map(() => undefined),
      'DeterminismViolationError',
    ]);
  });

  it('opens whole: rows, attempts, ledger, report and record', async () => {
    const cli = withRun();
    const { rows } = await runIn(join(cli.root, '.assay')).read();
    const report = await cli.json<Report>('report', 'sample');

    expect(rows).toMatchObject(cli.rows('sample'));
    expect(report.run).toMatchObject({ status: 'complete', planned: 3, cost_usd: 0.008 });
    expect(report.groups[0]?.cells).toMatchObject({ answered: 2, failed: 1, void: 0 });
    expect((await cli.ok('show', 'sample', 'Q1')).stdout).toContain('src/answer.txt');

    for (const name of ['record.json', 'trace.jsonl.gz']) {
      cpSync(cli.runFile('sample', name), join(cli.root, 'assay/results/lite/sample', name));
    }
    expect((await cli.ok('records', '--check')).stdout).toBe('2 of 2 records verified.');
  });

  it('is refused clearly once it claims a newer format', async () => {
    const cli = withRun();
    writeFiles(cli.runFile('sample'), {
      'run.json': read('run', 'run.json').replace('"schema_version": 1', '"schema_version": 99'),
    });

    expect((await cli.ok('runs')).stderr).toContain('Run sample is left out');
    expect(await cli.assay('report')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/format 99\. Upgrade Assay/),
    });
  });
});
