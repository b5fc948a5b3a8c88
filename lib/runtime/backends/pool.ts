import { contentKey } from '../../base/hash.js';
import type { Instance } from './instance.js';
import type { Site } from './deployment.js';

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

async function open(site: Site): Promise<Instance> {
  const { openInstance } = await import('./instance.js');
  return openInstance(site);
}

/** Gives each cell a backend of its own, except those that `start` a server or are `shared`: one for each subject. */
export class BackendPool {
  private readonly entries = new Map<string, Entry>();

  async borrow(site: Site): Promise<Borrowed> {
    if (!site.backend.shared && !site.backend.start) return open(site);

    const key = contentKey([site.backend, site.snapshot]);
    const entry = this.entries.get(key) ?? { instance: open(site), users: 0 };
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
