import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import * as z from 'zod';
import { copyFolder } from '../../base/folders.js';
import { storeFiles } from '../../runtime/sandbox/snapshot.js';
import type { SubjectFile } from '../../runtime/sandbox/subject-files.js';
import { SPEC_SUFFIX } from '../../sources/tasks/spec.js';
import { withFiles } from '../../sources/tasks/test-files.js';
import type { Project } from '../../storage/project/project.js';
import { treeFolder } from '../../storage/runs/trees.js';
import type { PastCommit } from './commits.js';
import { checkFor, testScriptOf, throughYarn, type CheckFields } from './runners.js';
import type { Split } from './split.js';

/** The check's time limit. It is generous because a project's test command often builds the project first. */
const CHECK_SECONDS = 300;

const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()) });

async function folderOf(project: Project, files: SubjectFile[]): Promise<string> {
  return treeFolder(project, await storeFiles(project, files));
}

async function scriptsOf(project: Project, { finished }: Split): Promise<Record<string, string>> {
  const folder = await folderOf(
    project,
    finished.filter(({ path }) => path === 'package.json'),
  );
  try {
    return manifestSchema.parse(JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'))).scripts;
  } catch {
    return {};
  }
}

/** The user's own command if there is one, else that of the runner which the commit uses. */
export async function chooseCheck(
  project: Project,
  split: Split,
  tests: string[],
  given: CheckFields,
): Promise<CheckFields | null> {
  if (given.check !== undefined)
    return { check: withFiles(given.check, tests), check_report: given.check_report };

  const found = checkFor(tests, testScriptOf(await scriptsOf(project, split)));
  const hasModernYarn = split.finished.some(({ path }) => path === '.yarnrc.yml');
  return found && hasModernYarn ? throughYarn(found) : found;
}

const withoutExtension = (path: string) => path.replace(/(\/(index|__init__))?\.\w+$/, '');

/** The modules that a test imports, by a relative path as in JavaScript or by a dotted name as in Python. */
function importsOf(path: string, text: string): string[] {
  const relative = [...text.matchAll(/['"](\.\.?\/[^'"\n]+)['"]/g)].map(([, name = '']) =>
    withoutExtension(posix.join(posix.dirname(path), name)),
  );
  const dotted = [...text.matchAll(/^(?:from|import) ([\w.]+)(?= import |$)/gm)].map(([, name = '']) =>
    name.replaceAll('.', '/'),
  );
  return [...relative, ...dotted];
}

/** The new files that the hidden tests import. The prompt lists them, since an agent could not guess their names. */
async function newFilesNamed(project: Project, { fixture, checks, solution }: Split): Promise<string[]> {
  const folder = await folderOf(project, checks);
  const existing = new Set(fixture.map(({ path }) => path));
  const imported: string[] = [];

  for (const { path } of checks)
    imported.push(...importsOf(path, await readFile(join(folder, path), 'utf8').catch(() => '')));

  const isImported = (path: string) =>
    imported.some((name) => `/${withoutExtension(path)}`.endsWith(`/${name}`));
  return solution.map(({ path }) => path).filter((path) => !existing.has(path) && isImported(path));
}

async function bodyOf(project: Project, commit: PastCommit, split: Split): Promise<string> {
  const named = (await newFilesNamed(project, split)).map((path) => `- \`${path}\``);
  const notes = named.length > 0 ? ['## Notes', 'The tests expect these new files:', named.join('\n')] : [];
  return [`# Task: ${commit.subject}`, commit.body, ...notes].filter(Boolean).join('\n\n');
}

/** Whether to use today's `node_modules`. A package that is installed from a path may be a copy of the solution there. */
async function borrowsPackages(project: Project, { fixture }: Split): Promise<boolean> {
  const { sandbox, environment } = project.config;
  if ((sandbox.setup ?? environment?.setup) !== undefined || !existsSync(join(project.root, 'node_modules')))
    return false;

  // In a workspace of pnpm's, each member has a `node_modules` of its own.
  if (fixture.some(({ path }) => path === 'pnpm-workspace.yaml')) return false;

  const manifests = fixture.filter(({ path }) => posix.basename(path) === 'package.json');
  const folder = await folderOf(project, manifests);
  const texts = await Promise.all(
    manifests.map(({ path }) => readFile(join(folder, path), 'utf8').catch(() => '')),
  );
  return !texts.some((text) => /"file:(?![^"]*\.tgz")|"injected"/.test(text));
}

/** Writes a commit into `folder` as the task `name`, and gives the path of its spec. */
export async function writeDraft(
  project: Project,
  folder: string,
  name: string,
  commit: PastCommit,
  split: Split,
  check: CheckFields,
): Promise<string> {
  const { stringify } = await import('yaml');
  const fields = {
    commit: commit.parents[0],
    packages: (await borrowsPackages(project, split)) ? 'project' : undefined,
    ...check,
    check_seconds: CHECK_SECONDS,
    checks_at: '.',
    solution_deletes: split.deletes.length > 0 ? split.deletes : undefined,
  };

  await copyFolder(await folderOf(project, split.checks), join(folder, name, 'checks'));
  await copyFolder(await folderOf(project, split.solution), join(folder, name, 'solution'));

  const path = join(folder, name + SPEC_SUFFIX);
  await writeFile(
    path,
    `---\n${stringify(fields, { lineWidth: 0 })}---\n\n${await bodyOf(project, commit, split)}\n`,
  );
  return path;
}
