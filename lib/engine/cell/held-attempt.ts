import { lstat, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { keptFolder, removeFolder } from '../../base/folders.js';
import { contentKey } from '../../base/hash.js';
import { messageOf } from '../../base/input-error.js';
import { parseJson } from '../../base/json.js';
import { heldAttemptSchema, type Attempt, type HeldAttempt } from '../../domain/attempt.js';
import { environmentOf } from '../../domain/plan.js';
import { imageFor } from '../../runtime/environment/options.js';
import { isolationOf } from '../../runtime/sandbox/isolations.js';
import { makePatch, UnreadableWork } from '../../runtime/sandbox/patch.js';
import { graderFor } from '../../sources/table.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { getJson } from '../../storage/store/store.js';
import type { Cell } from './open-run.js';

const NOTE_FILE = 'held.json';

/** Where an attempt's workspace waits. Any process on this host can work it out, and so finish the attempt. */
export function holdingFolder({ run, plan, id }: Cell, number: number): Promise<string> {
  return keptFolder(contentKey([run.store.location, run.id, plan.createdAt, id, number]));
}

const storeKey = ({ run, id }: Cell, number: number) => run.cellKey(id, `held-${number}.json`);

/** Other accounts can write to the temporary folder, and what they put there must not be read or written. */
async function isOwnFolder(folder: string): Promise<boolean> {
  const stats = await lstat(folder).catch(() => null);
  return stats !== null && stats.isDirectory() && stats.uid === process.getuid?.();
}

async function noteOnDisk(cell: Cell, held: HeldAttempt): Promise<void> {
  const folder = await holdingFolder(cell, held.attempt.attempt);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if (!(await isOwnFolder(folder))) throw new Error(`${folder} belongs to another account.`);

  await writeFile(join(folder, 'draft'), JSON.stringify(held));
  await rename(join(folder, 'draft'), join(folder, NOTE_FILE));
}

function noteInStore(cell: Cell, held: HeldAttempt): Promise<void> {
  return cell.run.store.put(storeKey(cell, held.attempt.attempt), JSON.stringify(held));
}

async function findHeld(cell: Cell, number: number): Promise<HeldAttempt | null> {
  const folder = await holdingFolder(cell, number);
  const note =
    (await isOwnFolder(folder)) && (await readFile(join(folder, NOTE_FILE), 'utf8').catch(() => ''));
  const onDisk = note ? heldAttemptSchema.safeParse(parseJson(note)).data : undefined;
  return onDisk ?? getJson(cell.run.store, storeKey(cell, number), heldAttemptSchema);
}

/** The attempt with its patch. It throws when the fault is the host's, so that the patch is taken again later. */
async function withPatch(cell: Cell, { attempt, folder }: HeldAttempt): Promise<Attempt> {
  if (folder === null || cell.subject.snapshot === null) return attempt;
  if (!(await isOwnFolder(folder))) {
    return {
      ...attempt,
      outcome: 'interrupted',
      error: 'Its workspace was lost before the patch was taken.',
    };
  }

  try {
    const image = environmentOf(cell.plan, cell.subject)?.image;
    const { patch, notes } = await makePatch({
      isolation: isolationOf(cell.plan),
      image: image && (await imageFor(cell.storage, image)),
      snapshot: await treeFolder(cell.storage, cell.subject.snapshot),
      workspace: join(folder, 'workspace'),
      expected: await graderFor(cell.item).expectedFiles?.(cell.item, (id) => treeFolder(cell.storage, id)),
    });
    return { ...attempt, patch: patch.toString('base64'), notes };
  } catch (error) {
    if (attempt.outcome !== 'ok') return attempt;
    if (!(error instanceof UnreadableWork)) throw error;
    return { ...attempt, outcome: 'no_result', error: messageOf(error) };
  }
}

async function store(cell: Cell, held: HeldAttempt): Promise<void> {
  try {
    await cell.run.endAttempt(cell.id, await withPatch(cell, held));
  } catch (error) {
    await Promise.allSettled([noteOnDisk(cell, held), noteInStore(cell, held)]);
    throw error;
  }
  cell.unsaved.delete(cell.id);
}

async function release(cell: Cell, { attempt, folder }: HeldAttempt): Promise<void> {
  await removeFolder(folder ?? (await holdingFolder(cell, attempt.attempt)));
  await cell.run.store.remove(storeKey(cell, attempt.attempt));
}

/** Notes an attempt where `recoverAttempt` finds it, if there is room anywhere. */
export async function holdAttempt(cell: Cell, held: HeldAttempt): Promise<void> {
  await noteOnDisk(cell, held)
    .catch(() => noteInStore(cell, held))
    .catch(() => undefined);
}

/** Takes a finished attempt's patch, and stores the attempt. If that fails, `recoverAttempt` can do it later. */
export async function saveAttempt(cell: Cell, held: HeldAttempt): Promise<void> {
  cell.unsaved.set(cell.id, held);

  // Taking a patch is slow enough for the worker to die meanwhile.
  if (held.folder !== null) await holdAttempt(cell, held);
  await store(cell, held);
  await release(cell, held).catch(() => undefined);
}

/** Stores an attempt that finished and was not stored, by this process or by one that has ended. */
export async function recoverAttempt(cell: Cell, number: number): Promise<void> {
  const inMemory = cell.unsaved.get(cell.id);
  const held = inMemory?.attempt.attempt === number ? inMemory : await findHeld(cell, number);
  if (held) await saveAttempt(cell, held);
}
