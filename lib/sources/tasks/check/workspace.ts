import type { PlannedEnvironment } from '../../../domain/environment.js';
import type { GradingContext } from '../../../domain/grading.js';
import type { Item } from '../../../domain/item.js';
import { environmentOf, type ArmSubject, type Plan } from '../../../domain/plan.js';
import type { Sandbox, SandboxOptions } from '../../../domain/sandbox.js';
import { environmentOptions } from '../../../runtime/environment/options.js';
import { isolationOf } from '../../../runtime/sandbox/isolations.js';
import { openSandbox } from '../../../runtime/sandbox/sandbox.js';
import type { Project } from '../../../storage/project/project.js';
import type { Storage } from '../../../storage/runs/run-store.js';
import { treeFolder } from '../../../storage/runs/trees.js';

export type Workspace = NonNullable<GradingContext['workspace']>;

export interface WorkspacePlace extends Pick<SandboxOptions, 'isolation' | 'hide'> {
  /** The ids of stored trees. */
  snapshot: string | null;
  packages?: string;
  environment: PlannedEnvironment | undefined;
}

/** An item's workspace in the reference arm. */
export function placeInPlan({ root }: Project, plan: Plan, item: Item): WorkspacePlace {
  const subject = plan.arms[plan.reference]?.subjects[item.subject];
  return {
    isolation: isolationOf(plan),
    snapshot: subject?.snapshot ?? null,
    environment: environmentOf(plan, subject),
    packages: item.packages,
    hide: [...plan.hidden, root],
  };
}

/** Refuses an arm whose workspace is empty. */
export function requireWorkspaces(project: Project, plan: Plan): void {
  const hasFiles = (subject: ArmSubject) =>
    subject.snapshot ?? environmentOf(plan, subject)?.image?.workplace;

  for (const [id, { subjects }] of Object.entries(plan.arms)) {
    if (Object.values(subjects).every(hasFiles)) continue;
    throw project.errorAt(
      ['arms', id, 'workspace'],
      'a task needs files to change. Leave this arm out with --arms.',
    );
  }
}

/** A task's workspace outside any cell. */
export function workspaceFromStorage(storage: Storage, place: WorkspacePlace): Workspace {
  const { isolation, hide, snapshot, environment, packages } = place;
  const tree = (id: string) => treeFolder(storage, id);

  return {
    tree,
    open: async (options) =>
      openSandbox({
        isolation,
        hide,
        snapshot: snapshot && (await tree(snapshot)),
        ...(await environmentOptions(storage, environment, packages)),
        network: 'none',
        ...options,
      }),
  };
}

/** Runs `use` in a fresh copy of the task's files, with no network and so no way to a model. */
export async function inFreshSandbox<T>(
  workspace: Workspace,
  use: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  const sandbox = await workspace.open({ keepChanges: true, network: 'none' });
  try {
    return await use(sandbox);
  } finally {
    // A folder that cannot be removed now is swept up later, and must not cost the result.
    await sandbox.dispose().catch(() => undefined);
  }
}
