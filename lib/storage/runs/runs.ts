import { randomBytes } from 'node:crypto';
import { InputError, listOf } from '../../base/input-error.js';
import { isRunId, RunStore, type Storage } from './run-store.js';

export function newRunId(now = new Date()): string {
  const stamp = now.toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  return `${stamp}-${randomBytes(2).toString('hex')}`;
}

/** Every run that can be opened, oldest first. `onUnreadable` is called for each of the others. */
export async function listRuns(
  storage: Storage,
  onUnreadable?: (id: string, error: InputError) => void,
): Promise<RunStore[]> {
  const dated: { run: RunStore; createdAt: string }[] = [];

  for (const id of (await storage.store.list('runs')).filter(isRunId)) {
    const run = new RunStore(storage, id);
    try {
      const plan = await run.findPlan();
      if (plan) dated.push({ run, createdAt: plan.createdAt });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      onUnreadable?.(id, error);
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

/** The run with this id or prefix, or the latest when there is no name. */
export async function findRun(storage: Storage, name?: string): Promise<RunStore> {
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
