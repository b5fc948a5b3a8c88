import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import type { RunRef } from '../lib/domain/matrix.js';
import { openRun, type OpenRun } from '../lib/engine/cell/open-run.js';
import { RunStore } from '../lib/storage/runs/run-store.js';
import { openStore } from '../lib/storage/store/open.js';

/** A run that no activity has touched for this long is dropped from memory. */
const FORGET_AFTER_MS = 600_000;
/** How long a worker waits out a store outage. It is longer than for a command, since paid work would be lost. */
const STORE_PATIENCE_MS = 300_000;

/** What a worker gives its activities. */
export class Host {
  /** Aborts when the worker must stop at once. */
  readonly stopping = new AbortController();
  /** How many activities are under way, and when one last ended. */
  readonly load = { active: 0, lastEnded: Date.now() };
  private readonly runs = new Map<string, { open: Promise<OpenRun>; usedAt: number }>();

  constructor(
    /** The repository for a matrix that names none, and the working folder of a worker with no checkout. */
    readonly root: string,
    readonly client: Client,
    /** The service has Assay's search attributes. */
    readonly searchable: Promise<boolean>,
    /** The task queue for a run that this worker plans, so that the run keeps its keys. None for one of a pool. */
    readonly queueForRuns: () => Promise<string | undefined>,
    /** It has one project's keys, on a service that other projects may use too. */
    readonly isOnlyForRoot = false,
  ) {}

  open(ref: RunRef): Promise<OpenRun> {
    const key = JSON.stringify([ref.store, ref.run, ref.planned]);
    const open = this.runs.get(key)?.open ?? this.read(ref);
    this.runs.set(key, { open, usedAt: Date.now() });
    open.catch(() => this.runs.delete(key));

    for (const [other, { usedAt }] of this.runs) {
      if (this.load.active <= 1 && Date.now() - usedAt > FORGET_AFTER_MS) this.runs.delete(other);
    }
    return open;
  }

  /** Stops the backends that runs have left running. */
  async stopBackends(): Promise<void> {
    await Promise.allSettled(
      [...this.runs.values()].map(async ({ open }) => (await open).backends.stopIdle()),
    );
  }

  private async read(ref: RunRef): Promise<OpenRun> {
    const store = await openStore(ref.store, STORE_PATIENCE_MS);
    const isAway = !existsSync(store.remote ? join(ref.repo, '.assay') : ref.repo);
    const root = isAway ? this.root : ref.repo;
    return openRun(new RunStore({ store, stateDir: join(root, '.assay'), isAway }, ref.run), root);
  }
}
