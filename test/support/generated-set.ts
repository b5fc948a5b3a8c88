import { join } from 'node:path';
import { generateTaskSet, type SetOptions } from '../../lib/operations/generate-tasks/generate-set.js';
import { Workbench } from '../../lib/operations/generate-tasks/workbench.js';
import { inFreshSandbox, workspaceFromStorage } from '../../lib/sources/tasks/check/workspace.js';
import { readSpec } from '../../lib/sources/tasks/spec.js';
import { openProject } from '../../lib/storage/project/project.js';

/** Generates a set in this process, and gives each new task with a way to run a script in its sandbox. */
export async function generateSet(root: string, options: Partial<SetOptions> = {}) {
  const project = await openProject({ repo: root });
  const notes: string[] = [];
  const generated = await generateTaskSet(project, {
    set: 'work',
    tasks: 10,
    from: ['history', 'mutation'],
    onNote: (note) => notes.push(note),
    ...options,
  });
  const bench = new Workbench(project);

  const tasks = generated.kept.map(async ({ id, origin }) => {
    const path = join(root, generated.folder, `${id}-spec.md`);
    const run = async (script: string) => {
      const place = await bench.placeOf((await bench.load(path)).subject);
      return inFreshSandbox(workspaceFromStorage(project, place), async (sandbox) =>
        (await sandbox.run({ argv: ['sh', '-c', script] })).stdout.trim(),
      );
    };
    return { ...(await readSpec(path)), origin, run };
  });
  return { ...generated, notes, tasks: await Promise.all(tasks) };
}
