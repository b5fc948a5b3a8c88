import { contentKey } from '../../base/hash.js';
import type { Deployment } from './deployment.js';
import type { Instance } from './instance.js';

/** How long a shared instance outlives its last cell, in case another needs it. */
const LINGER_MS = 30_000;

interface Entry {
  instance: Promise<Instance>;
  users: number;
  linger?: NodeJS.Timeout;
}

export interface Borrowed extends Instance {
  /** Gives the instance back, which stops it unless it is shared. */
  close: () => Promise<void>;
}

async function open(deployment: Deployment): Promise<Instance> {
  const { openInstance } = await import('./instance.js');
  return openInstance(deployment);
}

/**
 * Starts a separate backend instance for each cell. A backend that has a `start` command or is `shared` gets one
 * instance for each snapshot instead, which cells share.
 */
export class BackendPool {
  private readonly entries = new Map<string, Entry>();

  async borrow(deployment: Deployment): Promise<Borrowed> {
    if (!deployment.backend.shared && !deployment.backend.start) return open(deployment);

    const key = contentKey([deployment.backend, deployment.snapshot]);
    const entry = this.entries.get(key) ?? { instance: open(deployment), users: 0 };
    this.entries.set(key, entry);
    entry.users++;
    clearTimeout(entry.linger);

    const instance = await entry.instance.catch(async (error: unknown) => {
      await this.stop(key, entry);
      throw error;
    });

    const close = async () => {
      entry.users--;
      if (!instance.isUp()) await this.stop(key, entry);
      else if (entry.users === 0)
        entry.linger = setTimeout(() => void this.stop(key, entry), LINGER_MS).unref();
    };
    return { ...instance, close };
  }

  /** Stops every instance that no cell is using. */
  async stopIdle(): Promise<void> {
    const idle = [...this.entries].filter(([, { users }]) => users === 0);
    await Promise.all(idle.map(([key, entry]) => this.stop(key, entry)));
  }

  private async stop(key: string, entry: Entry): Promise<void> {
    clearTimeout(entry.linger);
    if (this.entries.get(key) === entry) this.entries.delete(key);
    await entry.instance.then((instance) => instance.close()).catch(() => undefined);
  }
}
