import type { Subject } from '../../domain/item.js';
import { cleanFiles } from '../../runtime/sandbox/clean-files.js';
import { isSetupFile } from '../../runtime/sandbox/exclusions.js';
import type { SubjectFile } from '../../runtime/sandbox/subject-files.js';
import { SetupTree } from '../../runtime/setup/tree.js';
import type { Project } from '../../storage/project/project.js';
import { mayHaveInlineTests, splitInlineTests } from './inline-tests.js';
import { isTestFile, isTestOrTestSetting } from './test-files.js';

/** A commit's files, divided into the parts of a task. */
export interface Split {
  /** The parent's files, as an agent would be given them. */
  fixture: SubjectFile[];
  /** The commit's own files. */
  finished: SubjectFile[];
  checks: SubjectFile[];
  solution: SubjectFile[];
  deletes: string[];
  staleTests: string[];
  inlineTests: Record<string, string>;
}

/** A subject's files without the set-up files, which are what a run tests and so are not part of a task. */
export async function taskFilesOf(project: Project, subject: Subject): Promise<SubjectFile[]> {
  const { files } = await cleanFiles(project, subject, []);
  return files.filter(({ path }) => !isSetupFile(path));
}

async function inlineTestsIn(files: SubjectFile[]): Promise<Record<string, string>> {
  const tree = await SetupTree.of(files.filter(({ path }) => mayHaveInlineTests(path)));
  const found: Record<string, string> = {};

  for (const path of tree.files.keys()) {
    const { tests } = await splitInlineTests(await tree.text(path));
    if (tests !== '') found[path] = tests;
  }
  return found;
}

export async function splitCommit(project: Project, parent: string, commit: string): Promise<Split> {
  const [fixture, finished] = await Promise.all([
    taskFilesOf(project, { kind: 'commit', commit: parent }),
    taskFilesOf(project, { kind: 'commit', commit }),
  ]);
  const identityOf = ({ mode, hash, path }: SubjectFile) => `${mode} ${hash} ${path}`;

  const before = new Set(fixture.map(identityOf));
  const changed = finished.filter((file) => !before.has(identityOf(file)));
  const remaining = new Set(finished.map(({ path }) => path));
  const gone = fixture.map(({ path }) => path).filter((path) => !remaining.has(path));
  const solution = changed.filter(({ path }) => !isTestOrTestSetting(path));

  return {
    fixture,
    finished,
    checks: changed.filter(({ path }) => isTestOrTestSetting(path)),
    solution,
    deletes: gone.filter((path) => !isTestOrTestSetting(path)),
    staleTests: gone.filter(isTestFile),
    inlineTests: await inlineTestsIn(solution),
  };
}
