import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { contentKey } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import type { PlannedEnvironment } from '../../domain/environment.js';
import { REPOSITORY_SUBJECT, type LoadedItems, type Subject } from '../../domain/item.js';
import type { PlannedArm } from '../../domain/plan.js';
import type { Environments } from '../../runtime/environment/environments.js';
import { armFiles, cleanFiles } from '../../runtime/sandbox/arm-files.js';
import { isSetupFile } from '../../runtime/sandbox/exclusions.js';
import { hashFiles, storeFiles, storeSnapshot } from '../../runtime/sandbox/snapshot.js';
import type { SubjectFile } from '../../runtime/sandbox/subject-files.js';
import type { Project } from '../../storage/project/project.js';
import { treeFolder } from '../../storage/runs/trees.js';
import type { ResolvedArm } from './arms.js';
import { checkEvidence, hasEvidenceIn } from './evidence.js';
import { LeakCheck } from './leak-check.js';

export type ArmSnapshots = Pick<PlannedArm, 'subjects' | 'unreachable' | 'setupHash'>;

interface Request {
  project: Project;
  loaded: LoadedItems;
  commit: string | null;
  /** Without it nothing is installed, for a caller that only scans the snapshots. */
  environments?: Environments;
}

/** The arm's prefix, then each injected file under its name. */
async function preambleOf(project: Project, arm: ResolvedArm, injected: SubjectFile[]): Promise<string> {
  const parts = arm.promptPrefix ? [arm.promptPrefix] : [];

  if (injected.length > 0) {
    const folder = await treeFolder(project, await storeFiles(project, injected));
    for (const { path } of injected) {
      const text = await readFile(join(folder, path), 'utf8').catch(() => '');
      parts.push(`===== ${path} =====\n${text}`);
    }
  }
  return parts.map((part) => `${part.trimEnd()}\n\n`).join('');
}

function subjectOf({ loaded, commit }: Request, id: string): Subject {
  const subject =
    id === REPOSITORY_SUBJECT && commit ? { kind: 'commit' as const, commit } : loaded.subjects[id];
  if (!subject)
    throw new InputError(`"${loaded.source.name}" has an item about "${id}", which is not there.`);
  return subject;
}

/** Stores the snapshot of every arm for every subject, and refuses one that lacks evidence or leaks the key. */
export async function prepareSnapshots(request: Request, arms: ResolvedArm[]) {
  const { project, loaded, commit } = request;
  const repository = commit
    ? await cleanFiles(project, { kind: 'commit', commit }, loaded.keyPaths)
    : undefined;
  const projectSetup = repository?.files.filter(({ path }) => isSetupFile(path)) ?? [];

  const prepared: { arm: ResolvedArm; snapshots: ArmSnapshots }[] = arms.map((arm) => ({
    arm,
    snapshots: { subjects: {}, unreachable: [], setupHash: '' },
  }));
  const leakCheck = new LeakCheck(project, loaded.leakProbes);
  const warnings: string[] = [];
  const environments: Record<string, PlannedEnvironment> = {};

  for (const id of new Set(loaded.items.map(({ subject }) => subject))) {
    const subject = subjectOf(request, id);
    const clean =
      id === REPOSITORY_SUBJECT && repository
        ? repository
        : await cleanFiles(project, subject, loaded.keyPaths);
    const items = loaded.items.filter((item) => item.subject === id);
    const isForeign = loaded.isForeign === true || clean.files.length === 0;
    const hasPackages = items.some(({ packages }) => packages !== undefined);
    warnings.push(...clean.warnings, ...checkEvidence(project, items, clean.files));

    for (const { arm, snapshots } of prepared) {
      const { files, injected } = await armFiles(project, arm, subject, clean.files, projectSetup);
      const hasWorkspace = arm.workspace !== 'empty';
      const hasBackends = Object.keys(arm.backends).length > 0;

      const stored = hasWorkspace || hasBackends ? await storeSnapshot(project, files) : null;
      const workspace = { snapshot: hasWorkspace ? stored : null, environment: undefined };
      const { snapshot, environment } =
        (await request.environments?.prepare({
          snapshot: workspace.snapshot,
          files,
          isForeign,
          hasPackages,
        })) ?? workspace;
      if (environment) environments[contentKey(environment)] = environment;

      const preamble = await preambleOf(project, arm, injected);
      leakCheck.add(arm.id, stored, files, preamble);

      const isSearchable = hasBackends || (hasWorkspace && arm.tools.length > 0);
      const readable = isSearchable ? files : files.filter(({ path }) => hasWorkspace && isSetupFile(path));
      const reachable = new Set([...readable, ...injected].map(({ path }) => path));

      snapshots.subjects[id] = {
        snapshot,
        environment: environment && contentKey(environment),
        indexed: hasBackends ? stored : null,
        preamble,
      };
      snapshots.unreachable.push(
        ...items.filter((item) => !hasEvidenceIn(item, reachable)).map((item) => item.id),
      );
      snapshots.setupHash ||= hashFiles(files.filter(({ path }) => isSetupFile(path))).slice(0, 12);
    }
  }

  return { prepared, environments, warnings: [...new Set([...warnings, ...(await leakCheck.run())])] };
}
