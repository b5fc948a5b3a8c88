import { copyFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { memoize } from 'es-toolkit';
import { copyFolder, makeScratchFolder, removeFolder } from '../../base/folders.js';
import { canonicalJson } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import { Environments } from '../../runtime/environment/environments.js';
import { withIsolation, type Confinement } from '../../runtime/sandbox/choose-isolation.js';
import { storeSnapshot } from '../../runtime/sandbox/snapshot.js';
import { workspaceFromStorage } from '../../sources/tasks/check/workspace.js';
import { proveCheck } from '../../sources/tasks/proof.js';
import { projectRubrics } from '../../sources/tasks/rubrics/preset.js';
import { readSpec, specName } from '../../sources/tasks/spec.js';
import { loadTask } from '../../sources/tasks/task.js';
import { runnableTests } from '../../sources/tasks/test-files.js';
import { OWN_TASKS, specFilesOf, tiers, type Tier } from '../../sources/tasks/tiers.js';
import type { Project } from '../../storage/project/project.js';
import { findCommits, type PastCommit } from './commits.js';
import { chooseCheck, writeDraft } from './draft.js';
import type { CheckFields } from './runners.js';
import { splitCommit, type Split } from './split.js';

const LONGEST_SLUG = 40;
const SHORT_HASH = 7;

export interface HistoryOptions extends CheckFields {
  tier: Tier;
  onNote?: (message: string) => void;
}

interface Dropped {
  result: 'dropped';
  reason: string;
  /** What the check printed, when it ran. */
  output: string | null;
}
type ConversionResult = Dropped | { result: 'kept' | 'present'; spec: string };
export type Conversion = { commit: string; subject: string } & ConversionResult;

const dropped = (reason: string, output: string | null = null): Dropped => ({
  result: 'dropped',
  reason,
  output,
});
const suffixOf = ({ hash }: PastCommit) => `-${hash.slice(0, SHORT_HASH)}`;

function existingSpecs({ root }: Project): string[] {
  return tiers.flatMap((tier) => specFilesOf(join(root, OWN_TASKS), tier));
}

function nameFor(project: Project, commit: PastCommit): string {
  const numbers = existingSpecs(project).map((path) => Number.parseInt(basename(path), 10) || 0);
  const number = String(Math.max(0, ...numbers) + 1).padStart(2, '0');
  const words = `${number} ${commit.subject.toLowerCase().slice(0, LONGEST_SLUG)}`.match(/[a-z0-9]+/g) ?? [];
  return words.join('-') + suffixOf(commit);
}

/** Why a drafted task must be dropped, or null. Its check is proved twice, to catch flaky tests, which add noise. */
async function faultOf(
  project: Project,
  path: string,
  split: Split,
  environmentsIn: (confinement: Confinement) => Environments,
): Promise<Dropped | null> {
  const { item, key } = await loadTask(project, await readSpec(path), 'quick', projectRubrics(project.root));
  const { check, seconds } = key;
  if (!check) return dropped('it has no check');

  const fixture = { snapshot: await storeSnapshot(project, split.fixture), files: split.fixture };
  // No consent is needed: only the project's own committed tests run here, as the user asked.
  const { isolation, result } = await withIsolation(project, { yes: true }, true, (confinement) =>
    environmentsIn(confinement).prepare({ ...fixture, hasPackages: item.packages !== undefined }),
  );
  const workspace = workspaceFromStorage(project, {
    isolation,
    snapshot: result.snapshot,
    environment: result.environment,
    packages: item.packages,
    hide: [project.root],
  });

  const first = await proveCheck(key, check, { workspace, seconds });
  if ('flaw' in first) return dropped(first.flaw.problem, first.flaw.output);

  const second = await proveCheck(key, check, { workspace, seconds });
  if ('flaw' in second)
    return dropped(`its tests are flaky: the second time, ${second.flaw.problem}`, second.flaw.output);
  return canonicalJson(first) === canonicalJson(second)
    ? null
    : dropped('its tests differ from one run to the next');
}

async function convert(
  project: Project,
  commit: PastCommit,
  options: HistoryOptions,
  environmentsIn: (confinement: Confinement) => Environments,
): Promise<ConversionResult> {
  const present = existingSpecs(project).find((path) => specName(path)?.endsWith(suffixOf(commit)));
  if (present) return { result: 'present', spec: relative(project.root, present) };

  const [parent, ...otherParents] = commit.parents;
  if (parent === undefined) return dropped('it has no parent in this clone');
  if (otherParents.length > 0) return dropped('it is a merge');

  const split = await splitCommit(project, parent, commit.hash);
  const tests = runnableTests(split.checks.map(({ path }) => path));
  if (tests.length === 0) return dropped('it adds or changes no test');
  if (split.solution.length + split.deletes.length === 0) return dropped('it changes only tests');

  const check = await chooseCheck(project, split, tests, options);
  if (!check) return dropped(`Assay does not know how to run ${tests[0] ?? ''}; give --check`);

  const name = nameFor(project, commit);
  const scratch = await makeScratchFolder();
  try {
    const draft = await writeDraft(project, scratch, name, commit, split, check);
    const fault = await faultOf(project, draft, split, environmentsIn);
    if (fault) return fault;

    // The spec is copied last, so that an interrupted command leaves no incomplete task that a run would load.
    const spec = join(OWN_TASKS, options.tier, basename(draft));
    await copyFolder(join(scratch, name), join(project.root, OWN_TASKS, options.tier, name));
    await copyFile(draft, join(project.root, spec));
    return { result: 'kept', spec };
  } catch (error) {
    if (error instanceof InputError) return dropped('its task could not be set up', error.message);
    throw error;
  } finally {
    await removeFolder(scratch);
  }
}

/** Turns each commit into a task under `assay/tasks`, or says why it cannot be one. */
export async function* tasksFromCommits(
  project: Project,
  revisions: string[],
  options: HistoryOptions,
): AsyncGenerator<Conversion> {
  const commits = await findCommits(project.root, revisions);
  const environmentsIn = memoize(
    (confinement: Confinement) =>
      new Environments({ ...confinement, project, keyPaths: [], runsProject: true, onNote: options.onNote }),
    { getCacheKey: ({ isolation }) => isolation },
  );

  for (const commit of commits) {
    yield {
      commit: commit.hash,
      subject: commit.subject,
      ...(await convert(project, commit, options, environmentsIn)),
    };
  }
}
