import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
import { InputError, messageOf } from '../lib/base/input-error.js';
import { CapReached } from '../lib/domain/spending-account.js';
import { releaseInUse } from '../lib/storage/runs/in-use.js';
import { DiskFull } from '../lib/storage/store/store.js';
import type { Host } from './host.js';

const HEARTBEAT_MS = 1000;

async function isAbandoned(host: Host, workflowId: string): Promise<boolean> {
  try {
    return (await host.client.workflow.getHandle(workflowId).describe()).status.name !== 'RUNNING';
  } catch (error) {
    return error instanceof WorkflowNotFoundError;
  }
}

/**
 * Heartbeats, and aborts `stop` when the work is no longer wanted. Temporal also cancels an activity that only missed a
 * heartbeat. That one keeps running, because its work is paid for and its retry will wait for the result.
 */
function watch(host: Host, context: Context, stop: AbortController): () => void {
  const onCancel = () => {
    if (context.cancellationDetails?.cancelRequested)
      stop.abort(new CancelledFailure('The run was cancelled.'));
  };
  const onStopping = () => stop.abort(new Error('The worker was stopped.'));

  const timer = setInterval(() => {
    if (!context.cancellationSignal.aborted) {
      if (!context.info.isLocal) context.heartbeat();
      return;
    }

    void isAbandoned(host, context.info.workflowExecution?.workflowId ?? '').then((abandoned) => {
      if (abandoned) stop.abort(new CancelledFailure('Its workflow has ended.'));
    });
  }, HEARTBEAT_MS);

  context.cancellationSignal.addEventListener('abort', onCancel);
  host.stopping.signal.addEventListener('abort', onStopping);

  return () => {
    clearInterval(timer);
    host.stopping.signal.removeEventListener('abort', onStopping);
  };
}

function asFailure(error: unknown): ApplicationFailure {
  const nonRetryable = [InputError, CapReached, DiskFull].some((kind) => error instanceof kind);
  const failure = ApplicationFailure.create({
    message: messageOf(error),
    type: error instanceof Error ? error.name : 'Error',
    nonRetryable,
  });

  failure.stack = nonRetryable || !(error instanceof Error) ? '' : error.stack;
  return failure;
}

/** Makes an activity that heartbeats, can be cancelled, and does not retry bad input. */
export function step<Args extends unknown[], Result>(
  host: Host,
  work: (signal: AbortSignal, ...args: Args) => Promise<Result>,
) {
  return async (...args: Args): Promise<Result> => {
    const stop = new AbortController();
    const unwatch = watch(host, Context.current(), stop);
    host.load.active++;

    try {
      return await work(stop.signal, ...args);
    } catch (error) {
      throw stop.signal.reason instanceof CancelledFailure ? stop.signal.reason : asFailure(error);
    } finally {
      unwatch();
      host.load.active--;
      // A worker outlives its runs. Between steps, their stored plans keep their trees from `assay gc`.
      if (host.load.active === 0) releaseInUse();
      host.load.lastEnded = Date.now();
    }
  };
}

export function currentWorkflowRun(): string {
  return Context.current().info.workflowExecution?.runId ?? '';
}
