import { chunk } from 'es-toolkit';
import { InputError } from '../../base/input-error.js';
import { allFinished, groupBy } from '../../base/lists.js';
import { REPOSITORY_SUBJECT, type Item, type LoadedItems, type Subject } from '../../domain/item.js';
import { cleanFiles } from '../../runtime/sandbox/clean-files.js';
import { storeFiles, storeSnapshot } from '../../runtime/sandbox/snapshot.js';
import type { SubjectFile } from '../../runtime/sandbox/subject-files.js';
import { armFiles } from '../../runtime/setup/arm-files.js';
import type { GivenSetup } from '../../runtime/setup/given.js';
import type { Project } from '../../storage/project/project.js';
import type { ResolvedArm } from './arms.js';

/** Storing a snapshot is mostly waiting for git. More at a time would hold too many lists of files. */
const AT_A_TIME = 8;

export interface SubjectRequest {
  project: Project;
  loaded: LoadedItems;
  commit: string | null;
}

interface ArmWithSetup {
  arm: ResolvedArm;
  given: GivenSetup;
}

export interface ArmFiles {
  files: SubjectFile[];
  injected: SubjectFile[];
  /** The tree of `files`. Null when nothing would read it. */
  stored: string | null;
}

export interface StoredSubject<Arm> {
  id: string;
  subject: Subject;
  items: Item[];
  clean: { files: SubjectFile[]; warnings: string[] };
  arms: (Arm & ArmFiles)[];
}

/** Whether an arm has a backend that works on a stored snapshot, and not on the agent's workspace. */
export function hasHostBackend({ backends }: ResolvedArm): boolean {
  return Object.values(backends).some(({ live }) => !live);
}

function subjectOf({ loaded, commit }: SubjectRequest, id: string): Subject {
  const subject =
    id === REPOSITORY_SUBJECT && commit ? { kind: 'commit' as const, commit } : loaded.subjects[id];
  if (!subject)
    throw new InputError(`"${loaded.source.name}" has an item about "${id}", which is not there.`);
  return subject;
}

/** An image gets only the set-up's files, with no repository around them. */
async function store(project: Project, arm: ResolvedArm, subject: Subject, files: SubjectFile[]) {
  if (subject.kind === 'image') return files.length > 0 ? storeFiles(project, files) : null;
  return arm.workspace !== 'empty' || hasHostBackend(arm) ? storeSnapshot(project, files) : null;
}

async function storeSubject<Arm extends ArmWithSetup>(
  request: SubjectRequest,
  [id, items]: [string, Item[]],
  given: Arm[],
): Promise<StoredSubject<Arm>> {
  const { project, loaded } = request;
  const subject = subjectOf(request, id);
  const clean = await cleanFiles(project, subject, loaded.keyPaths);
  const arms: (Arm & ArmFiles)[] = [];

  for (const each of given) {
    const { files, injected } = await armFiles(project, each.arm, subject, clean.files, each.given);
    arms.push({ ...each, files, injected, stored: await store(project, each.arm, subject, files) });
  }
  return { id, subject, items, clean, arms };
}

/** Stores each arm's files for each subject of the items, and gives the subjects in order. */
export async function* storeSubjects<Arm extends ArmWithSetup>(request: SubjectRequest, arms: Arm[]) {
  for (const some of chunk([...groupBy(request.loaded.items, ({ subject }) => subject)], AT_A_TIME)) {
    yield* await allFinished(some.map((entry) => storeSubject(request, entry, arms)));
  }
}
