import { makeScratchFolder, removeFolder } from '../../base/folders.js';
import { InputError } from '../../base/input-error.js';
import type { Subject } from '../../domain/item.js';
import { Environments } from '../../runtime/environment/environments.js';
import { withIsolation, type Confinement } from '../../runtime/sandbox/choose-isolation.js';
import { HostFault } from '../../runtime/sandbox/host/watch.js';
import { storeSnapshot } from '../../runtime/sandbox/snapshot.js';
import type { WorkspacePlace } from '../../sources/tasks/check/workspace.js';
import { keepProof } from '../../sources/tasks/prove-plan.js';
import { projectRubrics } from '../../sources/tasks/rubrics/preset.js';
import { readSpec } from '../../sources/tasks/spec.js';
import { taskFilesOf } from '../../sources/tasks/split.js';
import { loadTask, type Task } from '../../sources/tasks/task.js';
import type { Project } from '../../storage/project/project.js';
import { writeSpec, type Draft } from './draft.js';
import { dropped, type Dropped } from './reasons.js';

/** Loads tasks and gives them their environments, as a run would. */
export class Workbench {
  /** The time that test commands have run, side by side or not. */
  testSeconds = 0;
  /** The time that environments took, which is mostly that of installing dependencies. */
  setupSeconds = 0;
  readonly slowTests = new Set<string>();
  private readonly environments = new Map<Confinement['isolation'], Environments>();

  constructor(
    readonly project: Project,
    private readonly onNote?: (message: string) => void,
  ) {}

  async close(): Promise<void> {
    for (const environments of this.environments.values()) await environments.close();
  }

  async load(path: string): Promise<Task> {
    return loadTask(this.project, await readSpec(path), '', projectRubrics(this.project.root));
  }

  async loadDraft(fields: Draft['fields']): Promise<Task> {
    const scratch = await makeScratchFolder();
    try {
      return await this.load(await writeSpec(scratch, 'draft', { fields, body: 'A draft.' }));
    } finally {
      await removeFolder(scratch);
    }
  }

  async placeOf(subject: Subject, packages?: string): Promise<WorkspacePlace> {
    const { project } = this;
    const files = await taskFilesOf(project, subject);
    const fixture = {
      snapshot: await storeSnapshot(project, files),
      files,
      hasPackages: packages !== undefined,
    };

    const started = performance.now();
    // No consent is needed: only the project's own committed tests run here, as the user asked.
    const { isolation, result } = await withIsolation(project, { yes: true }, true, (confinement) =>
      this.environmentsIn(confinement).prepare(fixture),
    ).finally(() => (this.setupSeconds += (performance.now() - started) / 1000));
    return {
      isolation,
      snapshot: result.snapshot,
      environment: result.environment,
      packages,
      hide: [project.root],
    };
  }

  /** Writes a proven task's spec, and records the proof so that a run need not repeat it. */
  async keep(folder: string, name: string, draft: Draft, place: WorkspacePlace): Promise<string> {
    const path = await writeSpec(folder, name, draft);
    const { key } = await this.load(path);
    if (key.check?.failToPass) await keepProof(this.project, key, place, key.check.tests);
    return path;
  }

  private environmentsIn(confinement: Confinement): Environments {
    const { project, onNote } = this;
    const environments =
      this.environments.get(confinement.isolation) ??
      new Environments({ ...confinement, project, keyPaths: [], runsProject: true, onNote });
    this.environments.set(confinement.isolation, environments);
    return environments;
  }
}

/** An install that fails drops one task, and does not end the command. */
export async function unlessSetupFails<Result>(make: () => Promise<Result>): Promise<Result | Dropped> {
  try {
    return await make();
  } catch (error) {
    if (!(error instanceof InputError) || error instanceof HostFault) throw error;
    return dropped('noSetup', error.message);
  }
}
