import type { Command } from 'commander';
import { pick } from 'es-toolkit';
import { toUsd } from '../../lib/domain/money.js';
import { runOptionsSchema } from '../../lib/domain/run-options.js';
import { executionOf } from '../../lib/engine/planner/execution.js';
import { setCap } from '../../lib/storage/runs/cap.js';
import { ownQueue } from '../../worker/fingerprint.js';
import { dollars, runOf, cellsAtATime, withExample, withJson, withRun } from '../arguments.js';
import { followRun } from '../follow-run.js';
import type { RunFlags } from '../launch.js';
import { openLink, withLink } from '../link.js';
import { checkAgentsHere, checkKeysHere, startOrWake } from '../start.js';
import { note } from '../terminal.js';

export function define(command: Command): void {
  withExample(withJson(withRun(command)), 'assay resume', 'assay resume nightly --budget 20')
    .option('--budget <usd>', 'a new cap for the whole run, in dollars', dollars)
    .option('--concurrency <n>', 'the most cells at a time', cellsAtATime)
    .option('--detach', 'resume the run and return');

  command.action(async () => {
    const flags = command.opts<RunFlags>();
    const { project, run } = await runOf(command);
    const plan = await run.plan();
    const gates = pick(runOptionsSchema.parse(plan.options), [
      'failOn',
      'minScore',
      'maxLoss',
      'maxCostRatio',
    ]);

    const execution = await executionOf(project, plan, flags);
    await checkAgentsHere(project, plan);
    checkKeysHere(plan, (await run.state()).status);
    await run.ledger.refresh();
    const capUsd = flags.budget ?? toUsd(run.ledger.cap ?? 0);
    await setCap(run, capUsd);

    const queue = ownQueue(project, plan);
    process.exitCode = await withLink(openLink(project, { queue, replace: true, onNote: note }), (link) =>
      followRun(
        project,
        link,
        run,
        { ...flags, ...gates },
        startOrWake(project, link, { ...flags, plan, execution, capUsd }),
      ),
    );
  });
}
