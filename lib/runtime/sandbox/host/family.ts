import { readdirSync } from 'node:fs';
import { execa } from 'execa';
import { readProc } from '../../../base/processes.js';

/** Commands that run at the same time share one listing for this long. */
const FRESH_MS = 200;

export interface ProcessEntry {
  pid: number;
  parent: number;
  state: string;
}

async function listProcesses(): Promise<ProcessEntry[]> {
  const lines =
    process.platform === 'linux'
      ? readdirSync('/proc')
          .filter((name) => /^\d+$/.test(name))
          .map((pid) => readProc(pid, 'stat').replace(/\([^]*\) /, ''))
      : (await execa('ps', ['-Ao', 'pid=,state=,ppid='], { reject: false, lines: true })).stdout;

  return lines.map((line) => {
    const [pid, state = '', parent] = line.trim().split(/\s+/, 3);
    return { pid: Number(pid), parent: Number(parent), state };
  });
}

let latest: { at: number; processes: Promise<ProcessEntry[]> } | undefined;

/** The process `root`, and all that descend from it. */
export async function familyOf(root: number | undefined): Promise<ProcessEntry[]> {
  if (!latest || performance.now() - latest.at > FRESH_MS) {
    latest = { at: performance.now(), processes: listProcesses().catch(() => []) };
  }

  const processes = await latest.processes;
  const family = processes.filter(({ pid }) => pid === root);
  for (const { pid } of family) family.push(...processes.filter(({ parent }) => parent === pid));
  return family;
}
