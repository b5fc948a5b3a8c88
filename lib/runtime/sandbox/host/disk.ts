import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { bytesWritten } from '../../../base/disk-use.js';
import type { Disturbance } from '../../../domain/disturbance.js';

const LEAST_FREE_BYTES = 512 * 1024;
const LEAST_FREE_FILES = 8;
/** A command that writes this much, or this share of its file system, has itself to blame for a full disk. */
const OWN_BYTES = 10 * 1024 ** 3;
const OWN_SHARE = 0.25;

interface Space {
  free: number;
  capacity: number;
  isFull: boolean;
}

/** Null when the folder is gone. */
function spaceAt(folder: string): Space | null {
  try {
    const { bavail, bsize, blocks, files, ffree } = statfsSync(folder);
    // A file system that has no fixed size, or no fixed number of files, reports 0 for it.
    const isFull =
      (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES) || (files > 0 && ffree < LEAST_FREE_FILES);
    return { free: bavail * bsize, capacity: blocks * bsize, isFull };
  } catch {
    return null;
  }
}

/** How much one command must write to be blamed for filling the disk that holds `folder`. */
export function ownFillBytes(folder: string): number {
  return Math.min(OWN_BYTES, (spaceAt(folder)?.capacity ?? 0) * OWN_SHARE);
}

export function fullDisk(folder: string): Disturbance | null {
  if (!spaceAt(folder)?.isFull) return null;
  const reason = `The disk that holds ${folder} was full. Free some space, or set TMPDIR to a larger folder.`;
  return { kind: 'disk', reason, isCertain: true };
}

/** Watches the disk under a sandbox's folder, and tells a disk that the command filled from one that others did. */
export class DiskWatch {
  private readonly since = Date.now();
  private readonly atStart: Space | null;
  private found: Disturbance | null = null;
  private isOwnDoing = false;
  private measuring: Promise<void> | undefined;

  constructor(private readonly scratch: string) {
    this.atStart = spaceAt(scratch);
    this.look();
  }

  look(): void {
    const space = spaceAt(this.scratch);
    if (!space || !this.atStart) {
      const reason = `Something removed Assay's temporary folder ${this.scratch}.`;
      this.found = { kind: 'disk', reason, isCertain: true };
      return;
    }
    if (space.isFull) this.found ??= fullDisk(dirname(this.scratch));

    // Measuring starts before the disk is full, because a command may delete its files as soon as a write fails.
    const ownBytes = ownFillBytes(this.scratch);
    if (this.isOwnDoing || ownBytes === 0 || this.atStart.free - space.free < ownBytes) return;

    this.measuring ??= bytesWritten([this.scratch], this.since).then((bytes) => {
      this.isOwnDoing = bytes >= ownBytes;
      this.measuring = undefined;
    });
  }

  async end(): Promise<{ found: Disturbance | null; isOwnDoing: boolean }> {
    await this.measuring;
    this.look();
    await this.measuring;
    return { found: this.isOwnDoing ? null : this.found, isOwnDoing: this.isOwnDoing };
  }
}
