/** A run is served only by a worker with its own keys. Once that worker has ended, its workflows are stranded. */
import { WorkflowNotFoundError } from '@temporalio/client';
import { TASK_QUEUE } from '../lib/domain/matrix.js';
import type { Project } from '../lib/storage/project/project.js';
import { pollersOf } from '../worker/pollers.js';
import { hasWorkerFor } from '../worker/service-file.js';
import type { Link } from './link.js';

function nullIfMissing(error: unknown): null {
  if (error instanceof WorkflowNotFoundError) return null;
  throw error;
}

/** An open matrix or cell, with the task queue that its work is done on. Null when it is not open. */
export async function openWorkflow({ client }: Link, id: string) {
  const found = await client.workflow.getHandle(id).describe().catch(nullIfMissing);
  if (found?.status.name !== 'RUNNING') return null;

  const memoQueue: unknown = found.memo?.queue;
  return {
    handle: client.workflow.getHandle(id, found.runId),
    queue: typeof memoQueue === 'string' ? memoQueue : found.taskQueue,
    children: found.raw.pendingChildren?.flatMap(({ workflowId }) => workflowId ?? []) ?? [],
  };
}

export async function isMatrixOpen(link: Link, run: string): Promise<boolean> {
  return (await openWorkflow(link, run)) !== null;
}

export async function isServed({ stateDir }: Project, link: Link, queue: string): Promise<boolean> {
  if (queue === TASK_QUEUE || (await hasWorkerFor(stateDir, queue))) return true;
  return (await pollersOf(link.client, queue)).length > 0;
}

/** The ids of a run's open cells, including any that a reset started. The list may lag by a moment. */
export async function listedCells({ client }: Link, run: string): Promise<string[]> {
  const query = `WorkflowId STARTS_WITH "${run}/" AND ExecutionStatus = "Running"`;
  const ids: string[] = [];
  for await (const { workflowId } of client.workflow.list({ query })) ids.push(workflowId);
  return ids;
}

/**
 * Terminates the run's workflows that no worker serves, and tells whether the matrix was one. Nothing is lost, since a
 * resume needs only the store.
 */
export async function endStranded(project: Project, link: Link, run: string): Promise<boolean> {
  const matrix = await openWorkflow(link, run);
  const ended: string[] = [];

  for (const id of new Set([run, ...(matrix?.children ?? []), ...(await listedCells(link, run))])) {
    const open = id === run ? matrix : await openWorkflow(link, id);
    if (!open || (await isServed(project, link, open.queue))) continue;

    await open.handle.terminate("The worker that had this run's keys has ended.").catch(nullIfMissing);
    ended.push(id);
  }
  return ended.includes(run);
}
