import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { makeScratchFolder, removeFolder } from '../../../base/folders.js';

/**
 * The folder of an install's home where npm, pnpm and pip cache what they download, and Go its standard library. uv's
 * cache is elsewhere, since it also holds builds of the project.
 */
export const DOWNLOADS = 'downloads';

/** Hands what one install downloaded to the next: the lock files of a project's commits differ in a few packages. */
export class Downloads {
  /** Each is with one install at a time, so no two write to it at once. */
  private readonly spare: string[] = [];

  /** A failed install's cache is not handed on. */
  async lendTo(home: string, install: () => Promise<void>): Promise<void> {
    const holder = this.spare.pop() ?? (await makeScratchFolder());
    const [kept, lent] = [join(holder, DOWNLOADS), join(home, DOWNLOADS)];

    try {
      await mkdir(kept, { recursive: true });
      await rename(kept, lent);
      await install();
      await rename(lent, kept);
    } finally {
      this.spare.push(holder);
    }
  }

  async clear(): Promise<void> {
    await Promise.all(this.spare.splice(0).map(removeFolder));
  }
}
