import { existsSync, statSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { RunStore } from '../../../storage/runs/run-store.js';
import { writeInPieces } from '../../../storage/store/drafts.js';
import { buildPart, partsOf } from './parts.js';
import { indexPath, partPath, readIndex, trailerOf } from './sources.js';

const indexed = new WeakMap<RunStore, { changedAt: number | undefined; keys: Set<string> }>();

/** The parts that the run's last trace has. The index is read once, not once for each cell. */
async function keysInTrace(run: RunStore): Promise<Set<string>> {
  const changedAt = statSync(indexPath(run), { throwIfNoEntry: false })?.mtimeMs;
  const known = indexed.get(run);
  if (known && known.changedAt === changedAt) return known.keys;

  const keys = new Set((await readIndex(run))?.parts.map(({ key }) => key));
  indexed.set(run, { changedAt, keys });
  return keys;
}

async function writeMissingParts(run: RunStore, cell: string, signal?: AbortSignal): Promise<void> {
  for (const part of partsOf(await run.plan(), run.ledger.spendOf(cell))) {
    const path = partPath(run, part.key);
    if (existsSync(path) || (await keysInTrace(run)).has(part.key)) continue;

    await writeInPieces(path, async (draft) => {
      let checksum = 0;
      const write = (bytes: Buffer) => {
        checksum = crc32(bytes, checksum);
        return draft.write(bytes);
      };
      const info = await buildPart(run, part, { write }, signal);
      await draft.write(trailerOf(info, checksum));
    });
  }
}

/**
 * Writes a cell's parts of the trace as the cell ends, so that finishing the run only has to join them. A failure is
 * ignored: it must not cost the cell its result, and finishing makes a missing part or says why it cannot.
 */
export async function prepareTrace(run: RunStore, cell: string, signal?: AbortSignal): Promise<void> {
  if (!run.storage.isAway) await writeMissingParts(run, cell, signal).catch(() => undefined);
}

/** Does the same for cells that end on other machines, as their rows come in. */
export class TracePreparer {
  private rowsSeen = 0;
  private work: Promise<void> | null = null;
  private readonly stopping = new AbortController();

  constructor(private readonly run: RunStore) {}

  touch(): void {
    this.work ??= this.catchUp()
      .catch(() => undefined)
      .finally(() => (this.work = null));
  }

  /** Waits for the part in progress, and starts no other. */
  async settle(): Promise<void> {
    this.stopping.abort();
    await this.work;
  }

  private async catchUp(): Promise<void> {
    for await (const [{ cell }, number] of this.run.rows.history(this.rowsSeen)) {
      this.stopping.signal.throwIfAborted();
      await this.run.ledger.refresh();
      await prepareTrace(this.run, cell);
      this.rowsSeen = number;
    }
  }
}
