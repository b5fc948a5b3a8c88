import { statfsSync, statSync } from 'node:fs';
import { attempt, sumBy, uniqBy } from 'es-toolkit';
import { bytesWritten } from '../../../base/disk-use.js';
import { readProc } from '../../../base/processes.js';
import type { Limits } from '../../../domain/environment.js';
import { MEGABYTE, refusalsIn } from './kernel.js';

const LOOK_MS = 100;

/** Where one command's use shows. */
export interface Gauges {
  /** The ids of its processes. */
  members: () => Promise<number[]>;
  /** The control groups that hold it, if any. */
  cgroups: string[];
  /** Where it can write, the likeliest first. */
  folders: string[];
  /** Paths in those folders whose files are not counted. */
  skip?: string[];
}

function totalOf(pids: number[], file: string, fields: string): number {
  const pattern = new RegExp(`^(?:${fields}):\\s+(\\d+)`, 'gm');
  return sumBy(pids, (pid) =>
    sumBy([...readProc(pid, file).matchAll(pattern)], ([, value]) => Number(value)),
  );
}

/** The first sum is quick, but counts a page that forked processes share once for each. */
function holdsMoreThan(megabytes: number, pids: number[]): boolean {
  return (
    totalOf(pids, 'status', 'RssAnon|RssShmem') > megabytes * 1024 &&
    totalOf(pids, 'smaps_rollup', 'Pss_Anon|Pss_Shmem') > megabytes * 1024
  );
}

/** Counts a command's files only once its disks have lost enough space for it to be over its limit. */
class DiskGauge {
  private readonly since = Date.now();
  private readonly disks: string[];
  private free: number;
  private mostWritten = 0;

  constructor(
    private readonly gauges: Gauges,
    private readonly limit: number,
  ) {
    this.disks = uniqBy(gauges.folders, (folder) => statSync(folder).dev);
    this.free = this.freeNow();
  }

  async isOver(): Promise<boolean> {
    const free = this.freeNow();
    this.mostWritten += Math.max(0, this.free - free);
    this.free = free;
    if (this.mostWritten <= this.limit) return false;

    const { folders, skip } = this.gauges;
    this.mostWritten = await bytesWritten(folders, this.since, { enough: this.limit, skip });
    return this.mostWritten > this.limit;
  }

  private freeNow(): number {
    return sumBy(this.disks, (folder) => {
      const [, space] = attempt(() => statfsSync(folder));
      return space ? space.bfree * space.bsize : 0;
    });
  }
}

/** Calls `onOver` when a command passes a limit. `end` takes a last look, and names that limit. */
export function watchLimits(limits: Limits, gauges: Gauges, onOver: () => void) {
  const { memoryMb, processes, diskMb } = limits;
  const atStart = refusalsIn(gauges.cgroups);
  const disk = diskMb && new DiskGauge(gauges, diskMb * MEGABYTE);
  let over: string | undefined;

  async function lookAtProcesses(): Promise<string | undefined> {
    if (!memoryMb && !processes) return undefined;
    const refused = refusalsIn(gauges.cgroups);
    const pids = await gauges.members();

    if (memoryMb && (refused.memory > atStart.memory || holdsMoreThan(memoryMb, pids)))
      return `${memoryMb} MB of memory`;
    if (
      processes &&
      (refused.processes > atStart.processes || totalOf(pids, 'status', 'Threads') > processes)
    )
      return `${processes} processes and threads`;
    return undefined;
  }

  const lookAtDisk = async () => (disk && (await disk.isOver()) ? `${diskMb} MB of disk` : undefined);

  /** Polls with `look`, and gives a function that stops. Each has its own timer, since counting files can take seconds. */
  function repeat(look: () => Promise<string | undefined>): () => Promise<void> {
    let looking: Promise<void> | undefined;
    const lookOnce = async () => {
      const found = await look();
      over ??= found;
    };
    const timer = setInterval(() => {
      looking ??= lookOnce().then(() => {
        if (over === undefined) looking = undefined;
        else onOver();
      });
    }, LOOK_MS);

    return async () => {
      clearInterval(timer);
      await looking;
      if (over === undefined) await lookOnce();
    };
  }

  const stops = memoryMb || processes || diskMb ? [repeat(lookAtProcesses), repeat(lookAtDisk)] : [];
  return {
    async end(): Promise<string | undefined> {
      await Promise.all(stops.map((stop) => stop()));
      return over;
    },
  };
}
