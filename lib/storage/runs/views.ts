import { join } from 'node:path';
import pLimit from 'p-limit';
import { writeIfChanged, writeLinesIfChanged } from '../store/drafts.js';
import type { RunStore } from './run-store.js';

const line = (value: object) => `${JSON.stringify(value)}\n`;

/** Brings `results.jsonl` up to date, and gives how many entries of the row log it covers. */
async function writeResults(run: RunStore): Promise<number> {
  await run.rows.refresh();
  const wanted = new Set([...run.rows.current.values()].map(({ number }) => number));
  const covered = run.rows.length;

  await writeLinesIfChanged(join(run.folder, 'results.jsonl'), async function* () {
    for await (const [row, number] of run.rows.history()) {
      if (wanted.has(number)) yield line(row);
    }
  });
  return covered;
}

async function writeLedgerView(run: RunStore): Promise<void> {
  const { spend, capUsd } = await run.spend();
  const lines = [{ type: 'cap', capUsd }, ...spend.map((entry) => ({ type: 'spend', ...entry }))];
  const text = lines.map((entry) => line({ schema_version: 1, ...entry })).join('');
  await writeIfChanged(join(run.folder, 'ledger.jsonl'), text);
}

/** Brings `results.jsonl` and `ledger.jsonl` up to date with the store. */
export async function writeViews(run: RunStore): Promise<number> {
  const [covered] = await Promise.all([writeResults(run), writeLedgerView(run)]);
  if (run.store.remote) {
    await writeIfChanged(join(run.folder, 'run.json'), JSON.stringify(await run.plan(), null, 2));
  }
  return covered;
}

const SHORTEST_GAP_MS = 250;
/** The pause after a rewrite is this many times its duration, so that rewrites take little of a long run's time. */
const PAUSE_FACTOR = 30;

/** Keeps the views of a run fresh while its rows come in. */
export class LiveViews {
  private timer: NodeJS.Timeout | undefined;
  private gapMs = SHORTEST_GAP_MS;
  private readonly inTurn = pLimit(1);

  constructor(private readonly run: RunStore) {}

  /**
   * Schedules a rewrite. Its errors are ignored: no data is lost, and the run's final rewrite reports a lasting one.
   */
  touch(): void {
    this.timer ??= setTimeout(() => void this.flush().catch(() => undefined), this.gapMs).unref();
  }

  /** Waits for a rewrite in progress and cancels a scheduled one, so that neither overwrites the final views. */
  settle(): Promise<void> {
    return this.inTurn(() => {
      clearTimeout(this.timer);
      this.timer = undefined;
    });
  }

  async flush(): Promise<void> {
    if (this.run.storage.isAway) return;

    await this.inTurn(async () => {
      clearTimeout(this.timer);
      const started = performance.now();

      const covered = await writeViews(this.run).finally(() => {
        this.gapMs = Math.max(SHORTEST_GAP_MS, (performance.now() - started) * PAUSE_FACTOR);
        this.timer = undefined;
      });

      // Rows may have come in meanwhile, and another process may have written newer views than these.
      await this.run.rows.refresh();
      if (this.run.rows.length > covered) this.touch();
    });
  }
}
