import { resolve } from 'node:path';
import { isFolder } from '../../base/paths.js';
import type { Arm } from '../../domain/config.js';
import { isOfProject, type Subject } from '../../domain/item.js';
import type { Project } from '../../storage/project/project.js';
import { globMatcher, isSetupFile } from '../sandbox/exclusions.js';
import { listFolder, type SubjectFile } from '../sandbox/subject-files.js';
import type { GivenSetup } from './given.js';

/** The settings of an arm that decide which files it has. */
interface ArmFileSettings extends Pick<Arm, 'instructions' | 'overlay' | 'remove' | 'inject'> {
  id: string;
}

/** Later lists win where two have the same path. */
function layered(...lists: SubjectFile[][]): SubjectFile[] {
  return [...new Map(lists.flat().map((file) => [file.path, file])).values()];
}

async function overlayOf(project: Project, arm: ArmFileSettings): Promise<SubjectFile[]> {
  if (arm.overlay === undefined) return [];

  const folder = resolve(project.root, arm.overlay);
  if (isFolder(folder)) return listFolder(folder);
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

/** A subject's files with a set-up in place of its own. A fixture keeps every file that the set-up does not replace. */
function withSetup(subject: Subject, files: SubjectFile[], setup: GivenSetup): SubjectFile[] {
  const isFixture = !isOfProject(subject);
  const absent = new Set(setup.absent);
  const kept = isFixture ? files : files.filter(({ path }) => !isSetupFile(path) && !absent.has(path));
  const has = new Set(kept.map(({ path }) => path));

  const given = setup.files.filter(
    ({ path, yields, fitsFixture, unless = path }) =>
      (fitsFixture || !isFixture) && !(yields && (has.has(path) || has.has(unless))),
  );
  return layered(kept, given);
}

/**
 * The files of an arm's snapshot of a subject, and the files that are injected into its prompt. The set-up under test
 * also applies to subjects other than the repository.
 */
export async function armFiles(
  project: Project,
  arm: ArmFileSettings,
  subject: Subject,
  files: SubjectFile[],
  setup: GivenSetup,
) {
  const whole = withSetup(subject, files, setup);
  const overlay = await overlayOf(project, arm);

  const isRemoved = globMatcher(arm.remove);
  const kept = arm.instructions ? whole : files.filter(({ path }) => !isSetupFile(path));
  return {
    files: layered(
      kept.filter(({ path }) => !isRemoved(path)),
      overlay,
    ),
    injected: injectedOf(project, arm, layered(whole, overlay)),
  };
}
