import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CancelledFailure,
  TerminatedFailure,
  WorkflowFailedError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { InputError, messageOf } from '../lib/base/input-error.js';
import type { Progress } from '../lib/domain/matrix.js';
import type { Project } from '../lib/storage/project/project.js';
import { RunStore } from '../lib/storage/runs/run-store.js';
import { isWaitingForMoney } from '../lib/storage/runs/waiting.js';
import { usesExternalService } from '../worker/connection.js';
import { endOfLog } from '../worker/detach.js';
import { livingWorkers, readService, runningServer } from '../worker/service-file.js';
import { touchService } from '../worker/service.js';
import { openLink, type Link } from './link.js';
import { endStranded, isMatrixOpen, isServed, listedCells, openWorkflow } from './stranded.js';

const LOOK_EVERY_MS = 1000;
const QUERY_TIMEOUT_MS = 3000;
const MOST_RESTARTS_WITHOUT_PROGRESS = 8;
const UNREACHABLE_FOR_MS = 120_000;
/** Long enough for another command that follows the run, and has its keys, to start its worker again. */
const STRANDED_FOR_MS = 15_000;

export type FollowResult = 'closed' | 'cancelled' | 'quota';

export async function queryProgress({ client }: Link, run: string): Promise<Progress | null> {
  const query = () => client.workflow.getHandle(run).query<Progress>('progress');
  return client.withDeadline(Date.now() + QUERY_TIMEOUT_MS, query).catch(() => null);
}

/** Follows a run to its end. It restarts a server or worker that dies meanwhile, since the run can go on. */
export class Follower {
  private restarts = 0;
  private lastHeard = Date.now();
  private lastServed = Date.now();

  constructor(
    private readonly project: Project,
    private link: Link,
    private readonly run: string,
    private readonly onProgress: (progress: Progress) => void,
  ) {}

  cancel(): Promise<unknown> {
    return this.link.client.workflow.getHandle(this.run).cancel();
  }

  /** Cancels the run, and any cell that a reset started, and waits for them to close. False when none was open. */
  async stop(): Promise<boolean> {
    const { project, run } = this;
    let wasOpen = await isMatrixOpen(this.link, run);

    if (await endStranded(project, this.link, run)) {
      const { finishRun } = await import('../lib/engine/cell/finish.js');
      await finishRun(new RunStore(project, run), project.root, { status: 'cancelled', reason: null });
    } else if (wasOpen) {
      await this.cancel();
      await this.follow();
    }

    for (const id of await listedCells(this.link, run)) {
      const cell = this.link.client.workflow.getHandle(id);
      wasOpen = true;
      // A cancelled cell ends by failing, and one that has just ended cannot be cancelled.
      await cell
        .cancel()
        .then(() => cell.result())
        .catch(() => undefined);
    }
    return wasOpen;
  }

  async follow(): Promise<FollowResult> {
    const done = new AbortController();
    // The SDK adds a listener for each of its long polls, and Node would warn of them four minutes into a run.
    setMaxListeners(0, done.signal);

    try {
      return await Promise.race([this.result(done.signal), this.watch(done.signal)]);
    } finally {
      done.abort();
    }
  }

  private async result(done: AbortSignal): Promise<FollowResult> {
    for (;;) {
      const { client } = this.link;
      try {
        await client.withAbortSignal(done, () => client.workflow.getHandle(this.run).result());
        return 'closed';
      } catch (error) {
        if (error instanceof WorkflowNotFoundError)
          throw new InputError(`Temporal has lost run ${this.run}. "assay resume" goes on with it.`);

        if (error instanceof WorkflowFailedError) {
          if (error.cause instanceof CancelledFailure || error.cause instanceof TerminatedFailure)
            return 'cancelled';
          throw new InputError(messageOf(error.cause ?? error));
        }
        await sleep(200, undefined, { signal: done });
      }
    }
  }

  private async watch(done: AbortSignal): Promise<FollowResult> {
    for (;;) {
      await sleep(LOOK_EVERY_MS, undefined, { signal: done });
      await this.heal();
      await this.checkServed();

      const progress = await queryProgress(this.link, this.run);
      done.throwIfAborted();

      if (progress) {
        this.restarts = 0;
        this.lastHeard = Date.now();
        const waitingForMoney = await isWaitingForMoney(new RunStore(this.project, this.run));
        done.throwIfAborted();
        this.onProgress({ ...progress, waitingForMoney });
        if (progress.status === 'paused' && progress.pausedBy === 'quota' && progress.running === 0)
          return 'quota';
      } else if (Date.now() - this.lastHeard > UNREACHABLE_FOR_MS) {
        throw new InputError(
          `Run ${this.run} has not answered at ${this.link.address} for two minutes. It goes on once Temporal and a worker are back.`,
        );
      }
    }
  }

  /** Throws if the run's worker had other keys than this command, and has ended. */
  private async checkServed(): Promise<void> {
    const { project, link, run } = this;
    const look = async () => {
      const matrix = await openWorkflow(link, run);
      return !matrix || matrix.queue === link.queue || isServed(project, link, matrix.queue);
    };

    // A service that cannot be reached says nothing of the worker.
    if (await link.client.withDeadline(Date.now() + QUERY_TIMEOUT_MS, look).catch(() => true))
      this.lastServed = Date.now();
    if (Date.now() - this.lastServed > STRANDED_FOR_MS) {
      throw new InputError(
        `The worker that had the keys of run ${run} has ended. "assay resume ${run}" goes on with this terminal's.`,
      );
    }
  }

  private async heal(): Promise<void> {
    // A pool's workers are not this command's to start.
    if (!this.link.queue) return;

    const { stateDir } = this.project;
    const service = await readService(stateDir);
    if (!service && usesExternalService()) return;
    if (!service)
      throw new InputError(`The service was stopped. "assay resume ${this.run}" goes on with the run.`);

    await touchService(stateDir);
    const hasWorker = livingWorkers(stateDir, service).some(({ queue }) => queue === this.link.queue);
    const hasServer = runningServer(stateDir, service)?.address === this.link.address;
    if (hasWorker && (hasServer || usesExternalService())) return;

    if (++this.restarts > MOST_RESTARTS_WITHOUT_PROGRESS)
      throw new InputError(`The worker keeps dying.\n${endOfLog(stateDir)}`);
    const link = await openLink(this.project, { queue: this.link.queue });

    if (link.address === this.link.address) await link.client.connection.close();
    else this.link = link;
  }
}
