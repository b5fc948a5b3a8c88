/** What a task is made of, from the folders beside its spec or from the commits that it names. */
import { git } from '../../base/git.js';
import { isShallow } from '../../base/repository.js';
import type { Subject } from '../../domain/item.js';
import { storeFiles } from '../../runtime/sandbox/snapshot.js';
import { listFolder, listSubject, textFile, type SubjectFile } from '../../runtime/sandbox/subject-files.js';
import { SetupTree } from '../../runtime/setup/tree.js';
import type { Project } from '../../storage/project/project.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { mayHaveInlineTests, splitInlineTests } from './inline-tests.js';
import type { Check } from './key.js';
import { fieldError, type Bug, type TaskSpec } from './spec.js';
import { splitCommit } from './split.js';

export interface TaskParts extends Pick<Check, 'staleTests' | 'inlineTests'> {
  subject: Subject;
  /** Null for a part that the task does not have. */
  checks: SubjectFile[] | null;
  solution: SubjectFile[] | null;
  deletes: string[];
}

async function commitIn(
  { root }: Project,
  spec: TaskSpec,
  field: 'commit' | 'solution_commit',
): Promise<string> {
  const revision = spec.fields[field] ?? '';

  return git(root, ['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`]).catch(async () => {
    const fix = (await isShallow(root).catch(() => false))
      ? 'The clone is shallow: run "git fetch --unshallow", or in GitHub Actions set "fetch-depth: 0".'
      : 'Fetch it, or correct the name.';
    throw fieldError(spec, field, `this repository has no commit "${revision}". ${fix}`);
  });
}

async function partsInFolders(project: Project, spec: TaskSpec): Promise<TaskParts> {
  const { fields, folders } = spec;
  const subject: Subject =
    fields.commit === undefined
      ? {
          kind: 'folder',
          folder: folders.fixture ?? (await treeFolder(project, await storeFiles(project, []))),
        }
      : { kind: 'commit', commit: await commitIn(project, spec, 'commit') };

  return {
    subject,
    checks: folders.checks ? await listFolder(folders.checks) : null,
    solution: folders.solution ? await listFolder(folders.solution) : null,
    deletes: fields.solution_deletes ?? [],
  };
}

async function partsOfChange(project: Project, spec: TaskSpec): Promise<TaskParts> {
  const commit = await commitIn(project, spec, 'commit');
  const split = await splitCommit(project, commit, await commitIn(project, spec, 'solution_commit'));
  return { ...split, subject: { kind: 'commit', commit } };
}

/** A file's text with a bug in it. The line keeps its ending. */
function withBug(text: string, { line, becomes }: Bug): string {
  const lines = text.split(/(?<=\n)/);
  const ending = /\r?\n$/.exec(lines[line - 1] ?? '')?.[0] ?? '';
  return lines.with(line - 1, becomes === null ? '' : becomes + ending).join('');
}

async function partsOfBug(project: Project, spec: TaskSpec, bug: Bug): Promise<TaskParts> {
  const commit = await commitIn(project, spec, 'commit');
  const tree = await SetupTree.of((await listSubject(project.root, { kind: 'commit', commit })).files);
  const hidden = spec.fields.hidden_tests ?? [];

  const missing = [bug.file, ...hidden].find((path) => !tree.files.has(path));
  if (missing !== undefined)
    throw fieldError(
      spec,
      missing === bug.file ? 'bug' : 'hidden_tests',
      `the commit has no file ${missing}.`,
    );

  const original = (await tree.bytes(bug.file)).toString('utf8');
  if (bug.line > original.split(/(?<=\n)/).length)
    throw fieldError(spec, 'bug', `${bug.file} has no line ${bug.line}.`);

  const file = tree.files.get(bug.file);
  const planted = withBug(original, bug);
  const inline =
    hidden.includes(bug.file) && mayHaveInlineTests(bug.file) ? await splitInlineTests(original) : null;
  const others = hidden.filter((path) => path !== bug.file);
  const edits = {
    ...Object.fromEntries(others.map((path) => [path, null])),
    [bug.file]: inline ? (await splitInlineTests(planted)).code : planted,
  };

  return {
    subject: { kind: 'commit', commit, edits },
    checks: others.flatMap((path) => tree.files.get(path) ?? []),
    solution: inline || !file ? [textFile(bug.file, inline?.code ?? original, file?.mode)] : [file],
    deletes: [],
    inlineTests: inline ? { [bug.file]: inline.tests } : undefined,
  };
}

export function partsOf(project: Project, spec: TaskSpec): Promise<TaskParts> {
  const { bug, solution_commit: solved } = spec.fields;
  if (bug) return partsOfBug(project, spec, bug);
  return solved === undefined ? partsInFolders(project, spec) : partsOfChange(project, spec);
}
