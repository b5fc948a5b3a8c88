import { WorkflowUpdateFailedError } from '@temporalio/client';
import type { Command } from 'commander';
import { InputError, messageOf } from '../../lib/base/input-error.js';
import type { RunExecution } from '../../lib/domain/matrix.js';
import { executionOf, findCell, pageOf } from '../../lib/engine/planner/execution.js';
import type { Project } from '../../lib/storage/project/project.js';
import type { RunStore } from '../../lib/storage/runs/run-store.js';
import { ownQueue } from '../../worker/fingerprint.js';
import { runOf, withExample, withJson, withRun } from '../arguments.js';
import { followRun } from '../follow-run.js';
import { openLink, withLink, type Link } from '../link.js';
import { checkAgentsHere, startMatrix, type Start } from '../start.js';
import { isMatrixOpen } from '../stranded.js';
import { note } from '../terminal.js';

/** Temporal allows a workflow ten updates in flight, so this stays below that. */
const MOST_UPDATES = 8;

interface Flags {
  cell?: string;
  failed?: boolean;
  detach?: boolean;
  json?: boolean;
}

async function cellsToRetry(run: RunStore, { retry }: RunExecution): Promise<string[]> {
  const cells: string[] = [];

  for (let first: number | null = 0; first !== null;) {
    const page = await pageOf(run, retry, first);
    cells.push(...page.blocks.flat());
    first = page.next;
  }
  return cells;
}

/** Starts a matrix for just these cells, or hands them to the one that is open. */
async function startRetry(
  project: Project,
  link: Link,
  execution: RunExecution,
  cells: string[],
): Promise<Start> {
  const start = await startMatrix(project, link, execution);
  if (start) return start;

  const handle = link.client.workflow.getHandle(execution.run);
  const underway: Promise<unknown>[] = [];

  for (const cell of cells) {
    if (underway.length >= Math.min(execution.concurrency, MOST_UPDATES)) await underway.shift();
    if (!(await isMatrixOpen(link, execution.run))) break;

    const update = await handle.startUpdate('retryCell', { args: [cell], waitForStage: 'ACCEPTED' });
    const onFailure = (error: unknown) => {
      if (error instanceof WorkflowUpdateFailedError)
        note(`${cell} was not retried: ${messageOf(error.cause)}`);
    };
    underway.push(update.result().catch(onFailure));
  }
  return 'handed over';
}

export function define(command: Command): void {
  withExample(withJson(withRun(command)), 'assay retry --failed', 'assay retry nightly --cell L1~grep')
    .option('--cell <id>', 'one cell, by its id or a unique prefix; an answered one is only graded again')
    .option('--failed', 'every failed and void cell')
    .option('--detach', 'start the retry and return');

  command.action(async () => {
    const flags = command.opts<Flags>();
    if ((flags.cell === undefined) === !flags.failed)
      throw new InputError('Give either --cell ID or --failed.');

    const { project, run } = await runOf(command);
    const plan = await run.plan();
    const retry = flags.cell === undefined ? 'failed' : [findCell(plan, flags.cell)];
    const execution: RunExecution = { ...(await executionOf(project, plan, {})), retry };

    await checkAgentsHere(project, plan);
    const cells = await cellsToRetry(run, execution);
    note(
      cells.length > 0
        ? `Retrying ${cells.length} of the cells of run ${run.id}.`
        : `Run ${run.id} has no failed or void cell.`,
    );

    const queue = ownQueue(project, plan);
    process.exitCode = await withLink(openLink(project, { queue, replace: true, onNote: note }), (link) =>
      followRun(project, link, run, flags, startRetry(project, link, execution, cells)),
    );
  });
}
