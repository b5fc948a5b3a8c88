import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { attempt } from 'es-toolkit';

const FILES_IN_A_TURN = 500;

interface Bounds {
  /** Counting stops once it has passed this. */
  enough?: number;
  /** Paths that are not entered, unless they are among the folders asked about. */
  skip?: string[];
}

/**
 * The disk space of the files under some folders that changed after the time `since`. It starts no thread, so it also
 * works at a limit on processes.
 */
export async function bytesWritten(folders: string[], since: number, bounds: Bounds = {}): Promise<number> {
  const { enough = Infinity, skip = [] } = bounds;
  const waiting = folders.toReversed();
  let bytes = 0;

  for (let seen = 1; waiting.length > 0 && bytes <= enough; seen++) {
    const path = waiting.pop() ?? '';
    const [, stats] = attempt(() => lstatSync(path));

    if (stats?.isDirectory()) {
      const children = attempt(() => readdirSync(path))[1]?.map((name) => join(path, name)) ?? [];
      for (const child of children) if (!skip.includes(child)) waiting.push(child);
    } else if (stats && stats.ctimeMs >= since) {
      bytes += (stats.blocks * 512) / stats.nlink;
    }
    if (seen % FILES_IN_A_TURN === 0) await nextTurn();
  }
  return bytes;
}
