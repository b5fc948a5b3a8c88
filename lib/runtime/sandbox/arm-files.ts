import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Arm } from '../../domain/config.js';
import type { Subject } from '../../domain/item.js';
import type { Project } from '../../storage/project/project.js';
import { alwaysExcluded, globMatcher, isSetupFile } from './exclusions.js';
import { listFolder, listSubject, type SubjectFile } from './subject-files.js';

/** The settings of an arm that decide which files it has. */
interface ArmFileSettings extends Pick<Arm, 'instructions' | 'overlay' | 'remove' | 'inject'> {
  id: string;
  /** Set-up files to use in place of the commit's. */
  setup?: SubjectFile[];
}

/** Later lists win where two have the same path. */
function layered(...lists: SubjectFile[][]): SubjectFile[] {
  return [...new Map(lists.flat().map((file) => [file.path, file])).values()];
}

/** A subject's files less the exclusions, and a warning for each submodule that is absent. */
export async function cleanFiles(project: Project, subject: Subject, keyPaths: string[]) {
  const { files, missingSubmodules } = await listSubject(project.root, subject);
  const warnings = missingSubmodules.map(
    (path) =>
      `The submodule ${path} is not checked out, so agents will not see it. Run "git submodule update --init".`,
  );
  if (subject.kind === 'folder') return { files, warnings };

  const isAlwaysExcluded = alwaysExcluded(project, keyPaths);
  const isExcluded = globMatcher(project.config.sandbox.exclude);
  return { files: files.filter(({ path }) => !isAlwaysExcluded(path) && !isExcluded(path)), warnings };
}

async function overlayOf(project: Project, arm: ArmFileSettings): Promise<SubjectFile[]> {
  if (arm.overlay === undefined) return [];

  const folder = resolve(project.root, arm.overlay);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return listFolder(folder);
  throw project.errorAt(
    ['arms', arm.id, 'overlay'],
    `there is no folder ${arm.overlay}. Give its path from the repository's root.`,
  );
}

function injectedOf(project: Project, arm: ArmFileSettings, available: SubjectFile[]): SubjectFile[] {
  const chosen = (arm.inject ?? []).map((glob, index) => {
    const matches = globMatcher([glob]);
    const files = available.filter(({ path }) => matches(path));
    if (files.length > 0) return files;
    throw project.errorAt(
      ['arms', arm.id, 'inject', index],
      `"${glob}" matches no committed file. Correct it, or commit the file.`,
    );
  });
  return layered(...chosen);
}

/**
 * The files of an arm's snapshot of a subject, and the files that are injected into its prompt. `projectSetup` is the
 * set-up under test, which also applies to subjects other than the repository.
 */
export async function armFiles(
  project: Project,
  arm: ArmFileSettings,
  subject: Subject,
  files: SubjectFile[],
  projectSetup: SubjectFile[],
) {
  const isFixture = subject.kind === 'folder';
  const fitsFixture = ({ path }: SubjectFile) =>
    isSetupFile(path.split('/')[0] ?? '') || path.startsWith('.github/');

  const code = files.filter(({ path }) => !isSetupFile(path));
  const tested = arm.setup ?? projectSetup;
  const setup = isFixture
    ? layered(
        files.filter(({ path }) => isSetupFile(path)),
        tested.filter(fitsFixture),
      )
    : tested;
  const overlay = await overlayOf(project, arm);

  const isRemoved = globMatcher(arm.remove);
  const kept = [...code, ...(arm.instructions ? setup : [])].filter(({ path }) => !isRemoved(path));
  return { files: layered(kept, overlay), injected: injectedOf(project, arm, layered(code, setup, overlay)) };
}
