import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, processNamespace } from '../../base/processes.js';

/**
 * Keeps `assay gc` away from what a running command uses, such as the snapshots of a run that is still being planned.
 * A process lists what it uses in a file of its own, and then looks for a `gc` that is choosing what to remove. A `gc`
 * announces itself, and then reads those lists. So whichever comes second sees the other.
 */

const POLL_MS = 50;
/** Whether a process in another container lives cannot be told, so its file counts for this long. */
const FOREIGN_LIFE_MS = { uses: 24 * 3_600_000, collects: 60_000 };
type Role = keyof typeof FOREIGN_LIFE_MS;

const NAMESPACE = processNamespace();
const folderOf = (stateDir: string) => join(stateDir, 'in-use');
const ownFile = (stateDir: string, role: Role) =>
  join(folderOf(stateDir), `${NAMESPACE}.${process.pid}.${role}`);

/** The names that this process has listed, by its file, each with the wait that follows its listing. */
const listed = new Map<string, Map<string, Promise<void>>>();

function isLive(stateDir: string, name: string, role: Role): boolean {
  const [namespace, pid] = name.split('.');
  if (namespace === NAMESPACE) return isRunning(Number(pid));

  const changedAt = statSync(join(folderOf(stateDir), name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Date.now() - changedAt < FOREIGN_LIFE_MS[role];
}

function filesOf(stateDir: string, role: Role, { live }: { live: boolean }): string[] {
  const names = existsSync(folderOf(stateDir)) ? readdirSync(folderOf(stateDir)) : [];
  return names
    .filter((name) => name.endsWith(`.${role}`) && isLive(stateDir, name, role) === live)
    .map((name) => join(folderOf(stateDir), name));
}

function append(stateDir: string, role: Role, text: string): void {
  mkdirSync(folderOf(stateDir), { recursive: true });
  appendFileSync(ownFile(stateDir, role), text);
}

async function announce(stateDir: string, name: string): Promise<void> {
  append(stateDir, 'uses', `${name}\n`);
  while (filesOf(stateDir, 'collects', { live: true }).length > 0) await sleep(POLL_MS);
}

/** Gives up all that this process has marked. */
export function releaseInUse(): void {
  for (const file of listed.keys()) {
    try {
      rmSync(file, { force: true });
    } catch {
      // The file counts for nothing once this process has ended.
    }
  }
  listed.clear();
  process.off('exit', releaseInUse);
}

/**
 * Marks a path under the state folder, such as `trees/<id>`, until this process ends. Call it before looking for the
 * path. A read-only or full disk does not stop the command.
 */
export async function markInUse(stateDir: string, name: string): Promise<void> {
  if (!existsSync(stateDir)) return;
  if (listed.size === 0) process.once('exit', releaseInUse);

  const file = ownFile(stateDir, 'uses');
  const names = listed.get(file) ?? new Map<string, Promise<void>>();
  const marking = names.get(name) ?? announce(stateDir, name).catch(() => undefined);
  listed.set(file, names.set(name, marking));
  await marking;
}

/** What live processes have marked. */
export function namesInUse(stateDir: string): Set<string> {
  const read = (file: string) => {
    try {
      return readFileSync(file, 'utf8').split('\n');
    } catch (error) {
      if (existsSync(file)) throw error;
      return [];
    }
  };
  return new Set(filesOf(stateDir, 'uses', { live: true }).flatMap(read));
}

/** Runs `work` while other processes wait to mark anything more. The files are empty, so a full disk has room. */
export async function whileNothingIsMarked<T>(stateDir: string, work: () => Promise<T>): Promise<T> {
  append(stateDir, 'collects', '');

  try {
    const roles: Role[] = ['uses', 'collects'];
    for (const file of roles.flatMap((role) => filesOf(stateDir, role, { live: false })))
      rmSync(file, { force: true });
    return await work();
  } finally {
    rmSync(ownFile(stateDir, 'collects'), { force: true });
  }
}
