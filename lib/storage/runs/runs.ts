import { randomBytes } from 'node:crypto';
import { InputError, listOf } from '../../base/input-error.js';
import { isBeingDeleted } from './deletion.js';
import { markInUse } from './in-use.js';
import { isRunId, RunStore, type Storage } from './run-store.js';

export function newRunId(now = new Date()): string {
  const stamp = now.toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  return `${stamp}-${randomBytes(2).toString('hex')}`;
}

/** Every run that the store has anything of, whether or not it can be opened. */
export async function runsIn(storage: Storage): Promise<RunStore[]> {
  return (await storage.store.list('runs')).filter(isRunId).map((id) => new RunStore(storage, id));
}

/** Every run that can be opened, oldest first. `onUnreadable` is called for each of the others. */
export async function listRuns(
  storage: Storage,
  onUnreadable?: (id: string, error: InputError) => void,
): Promise<RunStore[]> {
  const dated: { run: RunStore; createdAt: string }[] = [];

  for (const run of await runsIn(storage)) {
    try {
      const plan = await run.findPlan();
      if (plan) dated.push({ run, createdAt: plan.createdAt });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!(await isBeingDeleted(run))) onUnreadable?.(run.id, error);
    }
  }
  return dated.sort((a, b) => a.createdAt.localeCompare(b.createdAt)).map(({ run }) => run);
}

/** The one name that is `prefix` or begins with it. */
export function byPrefix(prefix: string, names: readonly string[], noun: string, hint: string): string {
  const matches = names.includes(prefix) ? [prefix] : names.filter((name) => name.startsWith(prefix));
  const [only, ...others] = matches;

  if (only === undefined) throw new InputError(`There is no ${noun} "${prefix}". ${hint}`);
  if (others.length === 0) return only;

  const shown = matches.length > 10 ? [...matches.slice(0, 10), `${matches.length - 10} more`] : matches;
  throw new InputError(`"${prefix}" could be any ${noun} of ${listOf(shown)}. Give more of the name.`);
}

async function runNamed(storage: Storage, name?: string): Promise<RunStore> {
  if (name !== undefined) {
    return new RunStore(
      storage,
      byPrefix(name, await storage.store.list('runs'), 'run', '"assay runs" lists them.'),
    );
  }

  const refuse = (id: string, error: InputError) => {
    throw new InputError(`${error.message}\nRun ${id} may be the latest, so name the run that you mean.`);
  };
  const latest = (await listRuns(storage, refuse)).at(-1);
  if (!latest) throw new InputError('There are no runs here yet. Start one with "assay run".');
  return latest;
}

/** The run with this id or prefix, or the latest when there is no name. `assay gc` keeps it while this process lives. */
export async function findRun(storage: Storage, name?: string): Promise<RunStore> {
  const run = await runNamed(storage, name);
  await markInUse(storage.stateDir, `runs/${run.id}`);
  return run;
}
