import { basename, relative } from 'node:path';
import { describePlace } from '../../base/input-error.js';
import { groupBy } from '../../base/lists.js';
import { isWithin } from '../../base/paths.js';
import { counted } from '../../base/wording.js';
import type { LoadedItems } from '../../domain/item.js';
import type { RunOptions } from '../../domain/run-options.js';
import type { Project } from '../../storage/project/project.js';
import { readChosen } from '../selection.js';
import { Consent, NotAgreed } from './consent.js';
import type { TaskFolders } from './find.js';
import { readTask, type HarborTask } from './read-task.js';

/** One warning for each key, however many tasks have it. */
function unknownKeyWarnings(tasks: HarborTask[]): string[] {
  const found = tasks.flatMap(({ file: { document, unknownKeys } }) =>
    unknownKeys.map((path) => ({
      key: path.filter((part) => typeof part === 'string').join('.'),
      document,
      path,
    })),
  );

  return [...groupBy(found, ({ key }) => key)].flatMap(([key, [first, ...others]]) => {
    if (!first) return [];
    const place = describePlace({ file: first.document.file, line: first.document.lineOf(first.path) });
    const also = others.length > 0 ? `, as in ${counted(others.length, 'more place')}` : '';
    return `${place}  the key "${key}" is unknown, and is ignored${also}.`;
  });
}

export async function loadHarborTasks(
  project: Project,
  { folder, tasks: paths }: TaskFolders,
  options: RunOptions,
): Promise<LoadedItems> {
  const consent = new Consent(options);
  const entries = paths.map((path) => ({ id: basename(path), path }));
  const { chosen, unsupported, caveats } = await readChosen<(typeof entries)[number], HarborTask>(
    entries,
    options,
    'task',
    (entry) =>
      readTask(project, entry, consent).catch((error: unknown) => {
        if (!(error instanceof NotAgreed)) throw error;
        return { id: entry.id, reason: error.message };
      }),
  );

  return {
    source: {
      kind: 'harbor',
      name: basename(folder),
      file: relative(project.root, folder) || '.',
      caveats: [],
      details: { unsupported },
    },
    items: chosen.map(({ item }) => item),
    subjects: Object.fromEntries(chosen.map(({ item, subject }) => [item.subject, subject])),
    leakProbes: [],
    keyPaths: isWithin(project.root, folder) ? paths : [folder],
    isForeign: true,
    isFilteredByName: true,
    isSolvable: chosen.some(({ key }) => key.steps.some(({ solution }) => solution !== null)),
    warnings: [...caveats, ...unknownKeyWarnings(chosen), ...consent.warnings()],
    defaults: { arms: ['native'] },
  };
}
