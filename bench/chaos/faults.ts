import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, processesWith, readProc, signalProcess } from '../../lib/base/processes.js';
import type { Cli, Environment } from '../../test/support/cli.js';
import { isProjectProcess, livingWorkers, readService } from '../../worker/service-file.js';
import { CHECK_SECONDS } from './project.js';

/** Longer than a heartbeat's 8 s, and sometimes longer than a lease's 12 s. */
const FREEZE_MS = { least: 9000, spread: 14_000 };

const isNode = (pid: number) => readProc(pid, 'cmdline').startsWith('node\0');

/** The processes of a project that faults are aimed at. All were started by this script, directly or through `assay`. */
export class Targets {
  private second: number | undefined;
  private readonly frozen = new Set<number>();
  private readonly frozenChecks = new Set<number>();
  private readonly stateDir: string;

  constructor(
    private readonly cli: Cli,
    private readonly mark: string,
    private readonly random: () => number,
  ) {
    this.stateDir = `${cli.root}/.assay`;
  }

  /** Keeps a second worker for the runs of `queue`, as a process manager would. */
  async keepSecondWorker(queue: string, keys: Environment, until: AbortSignal): Promise<void> {
    while (!until.aborted) {
      const address = (await readService(this.stateDir))?.address;
      const worker = address
        ? this.cli.spawn(['worker', '--queue', queue], { ...keys, TEMPORAL_ADDRESS: address })
        : undefined;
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
    return this.kill(this.agents().filter(isNode));
  }

  killCheck(): boolean {
    return this.kill(this.checks());
  }

  /** Half of the checks that it freezes are held past their time limit. */
  freezeCheck(): boolean {
    return this.freeze(this.checks(), this.frozenChecks, this.random() * 2000 * CHECK_SECONDS);
  }

  async freezeWorker(): Promise<boolean> {
    const ms = FREEZE_MS.least + this.random() * FREEZE_MS.spread;
    return this.frozen.size === 0 && this.freeze(await this.workers(), this.frozen, ms);
  }

  thaw(): void {
    for (const pid of [...this.frozen, ...this.frozenChecks]) signalProcess(pid, 'SIGCONT');
  }

  private freeze(pids: number[], frozen: Set<number>, ms: number): boolean {
    const pid = this.pick(pids);
    if (pid === undefined) return false;

    frozen.add(pid);
    signalProcess(pid, 'SIGSTOP');
    setTimeout(() => {
      signalProcess(pid, 'SIGCONT');
      frozen.delete(pid);
    }, ms);
    return true;
  }

  private checks(): number[] {
    return processesWith(`CHECK_MARK=${this.mark}`).filter((pid) => !this.frozenChecks.has(pid));
  }

  private async workers(): Promise<number[]> {
    const embedded = livingWorkers(this.stateDir, await readService(this.stateDir));
    const living = [embedded.map(({ pid }) => pid), this.second && isRunning(this.second) ? this.second : []];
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
