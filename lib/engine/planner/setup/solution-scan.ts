import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { uniq } from 'es-toolkit';
import { lineAt } from '../../../base/document.js';
import { git } from '../../../base/git.js';
import { InputError } from '../../../base/input-error.js';
import { counted } from '../../../base/wording.js';
import type { Subject } from '../../../domain/item.js';
import { LINK_MODE, listFolder, type SubjectFile } from '../../../runtime/sandbox/subject-files.js';
import { SetupTree } from '../../../runtime/setup/tree.js';
import type { Project } from '../../../storage/project/project.js';
import { treeFolder } from '../../../storage/runs/trees.js';

const SHORTEST_LINE = 20;
const ENOUGH_LINES = 3;
const PROSE = /\.(mdx?|mdc|txt|rst)$/i;
const NOT_LOGIC = /^(import|from|use|package|#|\/\/|\/?\*)/;

const linesOf = (text: string) => text.split('\n').map((line) => line.trim());

export interface SolvedTask {
  item: string;
  /** The stored tree of the files that its solution changes. */
  solution: string;
  subject: Subject;
  files: SubjectFile[];
}

/** The distinctive lines of code that a solution adds. */
async function addedLines(project: Project, { solution, files }: SolvedTask): Promise<string[]> {
  const folder = await treeFolder(project, solution);
  const changed = (await listFolder(folder))
    .filter(({ path, mode }) => !PROSE.test(path) && mode !== LINK_MODE)
    .map(({ path }) => path);
  const before = await SetupTree.of(files.filter(({ path }) => changed.includes(path)));
  await before.load(changed);

  const added = changed.map(async (path) => {
    const old = new Set(linesOf(await before.text(path)));
    const lines = linesOf(await readFile(join(folder, path), 'utf8'));
    return lines.filter((line) => line.length >= SHORTEST_LINE && !old.has(line) && !NOT_LOGIC.test(line));
  });
  return uniq((await Promise.all(added)).flat());
}

async function isInSubject({ root }: Project, subject: Subject, line: string): Promise<boolean> {
  if (subject.kind === 'image') return false;

  const [folder, where] = subject.kind === 'commit' ? [root, [subject.commit]] : [subject.folder, []];
  const search = ['grep', ...(subject.kind === 'commit' ? [] : ['--no-index']), '-lF', '-e', line, ...where];
  return git(folder, search).then(Boolean, () => false);
}

/** Refuses a set-up that was written after a task's solution, and repeats it. `given` are the set-up's files in `tree`. */
export async function checkForSolution(
  project: Project,
  task: SolvedTask,
  tree: SetupTree,
  given: string[],
): Promise<void> {
  if (given.length === 0) return;

  const added = await addedLines(project, task);
  const enough = Math.min(ENOUGH_LINES, Math.ceil(added.length / 2));
  await tree.load(given);

  for (const file of given) {
    const text = await tree.text(file);
    const repeated = added.filter((line) => text.includes(line));
    if (repeated.length < enough) continue;

    const unknown: string[] = [];
    for (const line of repeated) if (!(await isInSubject(project, task.subject, line))) unknown.push(line);
    if (unknown[0] === undefined || unknown.length < enough) continue;

    throw new InputError(
      `this gives away the task "${task.item}": it has ${counted(unknown.length, 'line')} of the solution. Reword it, or leave the task out with --except.`,
      { file, line: lineAt(text, text.indexOf(unknown[0])) },
    );
  }
}
