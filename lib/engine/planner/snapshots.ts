import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { contentKey } from '../../base/hash.js';
import { progressCounter } from '../../base/slow-work.js';
import type { PlannedEnvironment } from '../../domain/environment.js';
import type { PlannedArm } from '../../domain/plan.js';
import { HOME } from '../../domain/setup.js';
import type { Environments } from '../../runtime/environment/environments.js';
import { isSetupFile } from '../../runtime/sandbox/exclusions.js';
import { hashFiles, storeFiles } from '../../runtime/sandbox/snapshot.js';
import type { SubjectFile } from '../../runtime/sandbox/subject-files.js';
import { giveSetup, type GivenSetup } from '../../runtime/setup/given.js';
import type { Project } from '../../storage/project/project.js';
import { treeFolder } from '../../storage/runs/trees.js';
import type { ResolvedArm } from './arms.js';
import { checkEvidence, hasEvidenceIn } from './evidence.js';
import { prepareImages } from './image-subjects.js';
import { LeakCheck } from './leak-check.js';
import { programsOf } from './setup/planned-setup.js';
import { checkForSolution } from './setup/solution-scan.js';
import {
  hasHostBackend,
  storeSubjects,
  type ArmFiles,
  type StoredSubject,
  type SubjectRequest,
} from './store-subjects.js';

export type ArmSnapshots = Pick<PlannedArm, 'subjects' | 'unreachable' | 'setupHash'> & {
  /** The stored tree of the set-up's files for the home. */
  home: string | null;
};

const NO_SETUP: GivenSetup = { files: [], absent: [], home: [] };

export interface PreparedArm {
  arm: ResolvedArm;
  given: GivenSetup;
  snapshots: ArmSnapshots;
}

interface Request extends SubjectRequest {
  /** Without it nothing is installed, for a caller that only scans the snapshots. */
  environments?: Environments;
  onNote?: (message: string) => void;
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

/** The workspace, to which an install may have added, and its environment. */
async function withEnvironment(
  { loaded, environments }: Request,
  { subject, clean, items }: StoredSubject<PreparedArm>,
  { arm, files, stored }: ArmFiles & PreparedArm,
) {
  if (subject.kind === 'image')
    return { snapshot: stored, environment: await environments?.ofImage(subject) };

  const snapshot = arm.workspace === 'empty' ? null : stored;
  const prepared = await environments?.prepare({
    snapshot,
    files,
    isForeign: loaded.isForeign === true || clean.files.length === 0,
    hasPackages: items.some(({ packages }) => packages !== undefined),
    programs: programsOf(arm),
  });
  return prepared ?? { snapshot, environment: undefined };
}

/** Refuses a set-up that repeats the solution of one of a subject's tasks. `placed` are its files in the snapshot. */
async function checkForSolutions(
  { project, loaded }: Request,
  { subject, clean, items }: StoredSubject<PreparedArm>,
  { arm: { setup }, given }: PreparedArm,
  placed: SubjectFile[],
): Promise<void> {
  if (!setup) return;

  const paths = [...placed.map(({ path }) => path), ...given.home.map(({ path }) => HOME + path)];
  for (const { id: item } of items) {
    const solution = loaded.solutions?.[item];
    if (solution)
      await checkForSolution(project, { item, solution, subject, files: clean.files }, setup.tree, paths);
  }
}

/** Stores the snapshot of every arm for every subject, and refuses one that lacks evidence or leaks the key. */
export async function prepareSnapshots(request: Request, arms: ResolvedArm[]) {
  const { project, loaded } = request;
  const prepared: PreparedArm[] = [];
  for (const arm of arms) {
    const given = arm.setup ? await giveSetup(arm.setup, arm.native ?? false) : NO_SETUP;
    const home = given.home.length > 0 ? await storeFiles(project, given.home) : null;
    prepared.push({ arm, given, snapshots: { subjects: {}, unreachable: [], setupHash: '', home } });
  }

  await prepareImages(project, loaded, arms, request.environments);
  const leakCheck = new LeakCheck(project, loaded.leakProbes);
  const warnings: string[] = [];
  const environments: Record<string, PlannedEnvironment> = {};
  const subjects = new Set(loaded.items.map(({ subject }) => subject));
  const countOne = progressCounter("Preparing the items' files", subjects.size, request.onNote);

  for await (const ofSubject of storeSubjects(request, prepared)) {
    const { id, clean, items } = ofSubject;
    warnings.push(...clean.warnings, ...checkEvidence(project, items, clean.files));

    for (const ofArm of ofSubject.arms) {
      const { arm, given, snapshots, files, injected, stored } = ofArm;
      const ofSetup = new Set<SubjectFile>(given.files);
      const placed = files.filter((file) => ofSetup.has(file) || isSetupFile(file.path));
      await checkForSolutions(request, ofSubject, ofArm, placed);

      const hasWorkspace = arm.workspace !== 'empty';
      const hasBackends = hasHostBackend(arm);

      const { snapshot, environment } = await withEnvironment(request, ofSubject, ofArm);
      if (environment) environments[contentKey(environment)] = environment;

      const preamble = await preambleOf(project, arm, injected);
      leakCheck.add(arm.id, stored, files, preamble);
      leakCheck.add(arm.id, snapshots.home, given.home, '');

      const isSearchable = hasBackends || (hasWorkspace && arm.tools.length > 0);
      const inWorkspace = hasWorkspace ? placed : [];
      const readable = isSearchable ? files : inWorkspace;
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
      snapshots.setupHash ||= hashFiles([...placed, ...given.home]).slice(0, 12);
    }
    countOne();
  }

  return { prepared, environments, warnings: [...new Set([...warnings, ...(await leakCheck.run())])] };
}
