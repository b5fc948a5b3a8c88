import { basename, posix } from 'node:path';
import { suggest } from '../../base/input-error.js';
import { isWithin } from '../../base/paths.js';
import type { Item, Subject } from '../../domain/item.js';
import { storeFiles } from '../../runtime/sandbox/snapshot.js';
import type { SubjectFile } from '../../runtime/sandbox/subject-files.js';
import type { Project } from '../../storage/project/project.js';
import { BY_BEHAVIOURS } from '../behaviours/grader.js';
import type { Check, TaskKey } from './key.js';
import { storePackages } from './packages.js';
import { partsOf, type TaskParts } from './parts.js';
import { readPreset, type Preset, type RubricLibrary } from './rubrics/preset.js';
import { solutionLines } from './solution-lines.js';
import { fieldError, type TaskSpec } from './spec.js';

/** For a task that names no preset and has no check. Its rubrics fit any code. */
const DEFAULT_PRESET = 'backend-api';
const DEFAULT_CHECK_SECONDS = 120;
const LEAST_CHECK_SECONDS = 10;

export interface Task {
  item: Item;
  key: TaskKey;
  subject: Subject;
}

function isScoredByBehaviours({ fields }: TaskSpec): boolean {
  return (
    Boolean(fields.behaviours?.length) && !(fields.check ?? fields.rubric_preset ?? fields.requires_tdd_mode)
  );
}

async function presetOf(spec: TaskSpec, library: RubricLibrary): Promise<Preset | null> {
  const name = spec.fields.rubric_preset ?? (spec.fields.check === undefined ? DEFAULT_PRESET : null);
  if (name === null || isScoredByBehaviours(spec)) return null;

  const file = library.presets.get(name);
  if (file) return readPreset(file, library);
  throw fieldError(
    spec,
    'rubric_preset',
    `unknown preset "${name}".\n${suggest(name, [...library.presets.keys()], 'presets')}`,
  );
}

/** The scripts that a check's command runs, to protect from the agent. Those that the solution changes are left out. */
function scriptsOf(command: string, { solution }: TaskParts): string[] {
  const words = command.split(/[\s;&|()<>'"]+/).map((word) => posix.normalize(word));
  const scripts = words.filter((word) => /^[\w./-]*((test|check|verify)[\w-]*\.\w+|\.sh)$/.test(word));
  const makefiles = words.includes('make') ? ['Makefile', 'makefile', 'GNUmakefile'] : [];

  return [...scripts, ...makefiles].filter((script) => !solution?.some(({ path }) => isWithin(path, script)));
}

async function checkOf(project: Project, { fields }: TaskSpec, parts: TaskParts): Promise<Check | null> {
  if (fields.check === undefined) return null;

  const store = async (files: SubjectFile[] | null) => files && storeFiles(project, files);
  const isFromCommits = (fields.solution_commit ?? fields.bug) !== undefined;
  return {
    command: fields.check,
    tree: await store(parts.checks),
    at: fields.checks_at ?? (isFromCommits ? '.' : 'checks'),
    report: fields.check_report ?? null,
    tests: [...(fields.fail_to_pass ?? []), ...(fields.pass_to_pass ?? [])],
    failToPass: fields.fail_to_pass,
    staleTests: parts.staleTests,
    inlineTests: parts.inlineTests,
    protect: [...(fields.protect ?? []), ...scriptsOf(fields.check, parts)],
    editable: fields.editable ?? [],
    solution: { tree: await store(parts.solution), deletes: parts.deletes },
  };
}

/**
 * The command that runs the agent's own tests. A task with no check gets no default, because nothing has shown that
 * its sandbox can run tests at all.
 */
function testCommandOf({ fields }: TaskSpec): string | null {
  if (fields.test_command !== undefined || fields.check === undefined) return fields.test_command ?? null;
  return /\bpytest\b/.test(fields.check) ? 'python3 -m pytest {files}' : 'node --test {files}';
}

/** The check's time limit. By default it is the agent's own, kept between 10 and 120 seconds. */
function checkSecondsOf({ config }: Project, { fields }: TaskSpec): number {
  const agentSeconds = Math.max(
    (config.defaults.timeoutMs ?? Infinity) / 1000,
    2 * (fields.target_seconds ?? 0),
  );
  return fields.check_seconds ?? Math.min(DEFAULT_CHECK_SECONDS, Math.max(LEAST_CHECK_SECONDS, agentSeconds));
}

/** Makes an item of a spec, and stores what grading it needs. */
export async function loadTask(
  project: Project,
  spec: TaskSpec,
  cls: string,
  library: RubricLibrary,
): Promise<Task> {
  const { fields } = spec;
  const parts = await partsOf(project, spec);
  const key: TaskKey = {
    spec: basename(spec.path),
    preset: await presetOf(spec, library),
    check: await checkOf(project, spec, parts),
    seconds: checkSecondsOf(project, spec),
    testFirst: fields.requires_tdd_mode ? { command: testCommandOf(spec) } : null,
  };

  const item: Item = {
    id: spec.name,
    cls,
    label: spec.title,
    prompt: spec.body,
    subject: `task-${spec.name}`,
    produces: 'patch',
    grader: isScoredByBehaviours(spec) ? BY_BEHAVIOURS : 'task',
    ...(fields.behaviours && { behaviours: fields.behaviours }),
    key,
    evidence: [],
    packages: await storePackages(project, spec),
    minTimeoutMs: fields.target_seconds && Math.ceil(2000 * fields.target_seconds),
    solutionLines: key.check ? await solutionLines(project, parts) : undefined,
    targetCostUsd: fields.target_cost_usd,
  };
  return { item, key, subject: parts.subject };
}
