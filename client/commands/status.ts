import type { Command } from 'commander';
import { agentQueue, TASK_QUEUE, type Progress } from '../../lib/domain/matrix.js';
import { toUsd } from '../../lib/domain/money.js';
import type { Plan } from '../../lib/domain/plan.js';
import { describeProgress, moneyOf } from '../../lib/domain/progress.js';
import { printable } from '../../lib/results/report/printable.js';
import type { Project } from '../../lib/storage/project/project.js';
import type { RunStore } from '../../lib/storage/runs/run-store.js';
import { runTotalsOf } from '../../lib/storage/runs/totals.js';
import { isWaitingForMoney } from '../../lib/storage/runs/waiting.js';
import { pollersOf } from '../../worker/pollers.js';
import { runOf, withExample, withJson, withRun } from '../arguments.js';
import { print, printJson } from '../terminal.js';

interface Status extends Omit<Progress, 'status'> {
  /** `interrupted`: the run did not finish, and nothing is working on it. */
  status: Progress['status'] | 'interrupted';
  workerPolling: boolean | null;
  /** The task queue of an open run. */
  queue: string | null;
  ui: string | null;
}

async function storedStatus(run: RunStore): Promise<Status> {
  const [{ status, reason }, totals] = await Promise.all([run.state(), runTotalsOf(run)]);
  const { planned, answered, failed, void: voided } = totals;

  return {
    run: run.id,
    status,
    reason,
    planned,
    answered,
    failed,
    void: voided,
    done: answered + failed + voided,
    ...moneyOf(totals, status === 'running'),
    capUsd: toUsd(totals.cap),
    waitingForMoney: status === 'running' && (await isWaitingForMoney(run)),
    running: 0,
    concurrency: 0,
    secondsLeft: null,
    pausedBy: null,
    workerPolling: null,
    queue: null,
    ui: null,
  };
}

/** Asks Temporal for the status, because the store still says `running` after a crash. */
async function liveStatus(project: Project, plan: Plan, stored: Status): Promise<Status> {
  const { existingLink, uiAddress, withLink } = await import('../link.js');
  const { openWorkflow } = await import('../stranded.js');
  const { queryProgress } = await import('../follow.js');
  const interrupted: Status = { ...stored, status: 'interrupted', workerPolling: false };

  const existing = await existingLink(project);
  if (!existing) return interrupted;

  return withLink(Promise.resolve(existing), async (link) => {
    const matrix = await openWorkflow(link, stored.run);
    const queue = matrix?.queue ?? TASK_QUEUE;
    const queues = [queue, ...Object.values(plan.agents).map((agent) => agentQueue(agent, queue))];
    const pollers = await Promise.all(queues.map((name) => pollersOf(link.client, name)));
    const workerPolling = pollers.every((each) => each.length > 0);
    const seen = { workerPolling, queue: matrix?.queue ?? null, ui: uiAddress(link, stored.run) };

    if (!matrix) return { ...interrupted, ...seen };
    const progress = workerPolling ? await queryProgress(link, stored.run) : null;
    if (!progress) return { ...(workerPolling ? stored : interrupted), ...seen };

    const { status, reason, pausedBy, running, concurrency, secondsLeft } = progress;
    return { ...stored, status, reason, pausedBy, running, concurrency, secondsLeft, ...seen };
  });
}

function describe(status: Status): string {
  const needsResume = !['running', 'planning', 'complete'].includes(status.status);

  return [
    `Run ${status.run}: ${status.status}`,
    describeProgress({ ...status, status: 'running' }),
    status.reason,
    status.workerPolling !== null &&
      (status.workerPolling ? 'A worker is polling.' : "No worker with this run's agents is polling."),
    status.ui && `Temporal UI: ${status.ui}`,
    needsResume && `"assay resume ${status.run}" goes on from here.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function define(command: Command): void {
  withExample(withJson(withRun(command)), 'assay status').action(async () => {
    const { project, run } = await runOf(command);
    const stored = await storedStatus(run);
    const status = stored.status === 'running' ? await liveStatus(project, await run.plan(), stored) : stored;

    if (command.opts<{ json?: boolean }>().json) printJson(status);
    else print(printable(describe(status)));
  });
}
