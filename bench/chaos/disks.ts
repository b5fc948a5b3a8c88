import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const SIZE = '192m';
const TOP_UP_EVERY_MS = 50;

/** A small file system of this script's own, so that filling it harms nothing else. */
export class SmallDisk {
  private isFull = false;

  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true });
    execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${SIZE},mode=700`, 'chaos', folder]);
  }

  /** Keeps it full for a while. False when it is full already. */
  fill(ms: number): boolean {
    if (this.isFull) return false;
    this.isFull = true;
    void this.keepFull(ms).then(() => (this.isFull = false));
    return true;
  }

  remove(): void {
    execFileSync('umount', ['--lazy', this.folder]);
  }

  private async keepFull(ms: number): Promise<void> {
    const filler = join(this.folder, 'filler');

    for (const end = Date.now() + ms; Date.now() < end;) {
      const { bavail, bsize } = statfsSync(this.folder);
      try {
        appendFileSync(filler, Buffer.alloc(bavail * bsize));
      } catch {
        // Something else has taken some of the room, so the disk is full.
      }
      await sleep(TOP_UP_EVERY_MS);
    }
    rmSync(filler, { force: true });
  }
}
