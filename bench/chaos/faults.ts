import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, processesWith, signalProcess } from '../../lib/base/processes.js';
import type { Cli } from '../../test/support/cli.js';
import { isProjectProcess, readService } from '../../worker/service-file.js';

/** Longer than a heartbeat's 8 s, and sometimes longer than a lease's 12 s. */
const FREEZE_MS = { least: 9000, spread: 14_000 };

function isAgent(pid: number): boolean {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').startsWith('node\0');
  } catch {
    return false;
  }
}

/** The processes of a project that faults are aimed at. All were started by this script, directly or through `assay`. */
export class Targets {
  /** How many of the next replies the provider is to break off. */
  streamsToBreak = 0;
  private second: number | undefined;
  private readonly frozen = new Set<number>();
  private readonly stateDir: string;

  constructor(
    private readonly cli: Cli,
    private readonly mark: string,
    private readonly random: () => number,
  ) {
    this.stateDir = `${cli.root}/.assay`;
  }

  /** Keeps a second worker beside the embedded one, as a process manager would. */
  async keepSecondWorker(until: AbortSignal): Promise<void> {
    while (!until.aborted) {
      const address = (await readService(this.stateDir))?.address;
      const worker = address ? this.cli.spawn(['worker'], { TEMPORAL_ADDRESS: address }) : undefined;
      const stop = () => worker?.kill('SIGKILL');

      this.second = worker?.pid;
      until.addEventListener('abort', stop);
      await Promise.all([worker, sleep(500)]);
      until.removeEventListener('abort', stop);
    }
  }

  agents(): number[] {
    return processesWith(`MARK=${this.mark}`);
  }

  /** Each fault tells whether it found something to hit. */
  async killServer(): Promise<boolean> {
    const server = (await readService(this.stateDir))?.server;
    return this.kill(isProjectProcess(this.stateDir, server) ? [server] : []);
  }

  async killWorker(): Promise<boolean> {
    return this.kill(await this.workers());
  }

  killAgent(): boolean {
    return this.kill(this.agents().filter(isAgent));
  }

  async freezeWorker(): Promise<boolean> {
    const pid = this.frozen.size === 0 ? this.pick(await this.workers()) : undefined;
    if (pid === undefined) return false;

    this.frozen.add(pid);
    signalProcess(pid, 'SIGSTOP');
    setTimeout(() => this.thaw(), FREEZE_MS.least + this.random() * FREEZE_MS.spread);
    return true;
  }

  breakStream(): boolean {
    return this.streamsToBreak === 0 && ++this.streamsToBreak > 0;
  }

  thaw(): void {
    for (const pid of this.frozen) signalProcess(pid, 'SIGCONT');
    this.frozen.clear();
  }

  private async workers(): Promise<number[]> {
    const embedded = (await readService(this.stateDir))?.worker;
    const living = [
      isProjectProcess(this.stateDir, embedded) ? embedded : [],
      this.second && isRunning(this.second) ? this.second : [],
    ];
    return living.flat().filter((pid) => !this.frozen.has(pid));
  }

  private pick(pids: number[]): number | undefined {
    return pids[Math.floor(this.random() * pids.length)];
  }

  private kill(pids: number[]): boolean {
    const pid = this.pick(pids);
    if (pid !== undefined) signalProcess(pid, 'SIGKILL');
    return pid !== undefined;
  }
}
