import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, processNamespace } from '../../base/processes.js';

/**
 * Keeps `assay gc` away from what a running command uses, such as the snapshots of a run that is still being planned.
 * A process lists what it uses in a file of its own, and then looks for a `gc` that is choosing what to remove. A `gc`
 * announces itself, and then reads those lists. So whichever comes second sees the other.
 */

const POLL_MS = 50;
const RENEW_MS = 2000;
/** A `gc` renews its file. One that it left when killed must not hold commands up once its process id is reused. */
const GC_SILENCE_MS = 60_000;
/** Whether a process in another container lives cannot be told, so its marks count for this long. */
const FOREIGN_MARKS_MS = 24 * 3_600_000;

type Role = 'uses' | 'collects';

const NAMESPACE = processNamespace();
const folderOf = (stateDir: string) => join(stateDir, 'in-use');
const ownFile = (stateDir: string, role: Role) =>
  join(folderOf(stateDir), `${NAMESPACE}.${process.pid}.${role}`);

/** The names that this process has listed, by its file, each with the wait that follows its listing. */
const listed = new Map<string, Map<string, Promise<void>>>();

function isLive(stateDir: string, name: string, role: Role): boolean {
  const [namespace, pid] = name.split('.');
  const changedAt = statSync(join(folderOf(stateDir), name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const age = Date.now() - changedAt;

  if (role === 'collects' && age > GC_SILENCE_MS) return false;
  return namespace === NAMESPACE ? isRunning(Number(pid)) : age < FOREIGN_MARKS_MS;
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
  const renew = () => utimes(ownFile(stateDir, 'collects'), new Date(), new Date());
  append(stateDir, 'collects', '');
  await renew();
  const timer = setInterval(() => void renew().catch(() => undefined), RENEW_MS);

  try {
    const roles: Role[] = ['uses', 'collects'];
    for (const file of roles.flatMap((role) => filesOf(stateDir, role, { live: false })))
      rmSync(file, { force: true });
    return await work();
  } finally {
    clearInterval(timer);
    rmSync(ownFile(stateDir, 'collects'), { force: true });
  }
}
