import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, listOf } from '../../base/input-error.js';
import { counted } from '../../base/wording.js';
import { OFFLINE_MODEL } from '../../domain/model.js';
import { installedClis } from '../../runtime/agents/agents.js';
import { asConfig, detectInCheckout, type Detected } from '../../runtime/environment/detect.js';
import { extensionsOf } from '../../sources/extensions/extensions.js';
import { setFiles } from '../../sources/questions/find-set.js';
import { taskSetNames } from '../../sources/tasks/sets.js';
import type { Project } from '../../storage/project/project.js';
import { writeAtomically } from '../../storage/store/folder-store.js';
import { generateSet } from '../generate-questions/generate.js';
import { jsonSchemas, SCHEMA_COMMENT } from './json-schemas.js';
import { addSkill } from './skill.js';
import { chooseStarter, starterConfig, withStarter, type Starter } from './starter-config.js';

const schemaFile = (name: string) => `schemas/${name}.schema.json`;
const jsonText = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

export interface Initialised {
  /** Absolute paths. */
  written: string[];
  kept: string[];
  notes: string[];
  /** Whether the project has a set to run, or a build from which tasks can be made. */
  ready: boolean;
  /** The commands to run next, in order. */
  next: { command: string; purpose: string }[];
}

async function addSchemas(project: Project, folder: string, result: Initialised): Promise<void> {
  const { graders } = await extensionsOf(project);

  for (const [name, schema] of Object.entries(jsonSchemas([...graders.keys()]))) {
    const file = join(folder, schemaFile(name));
    const present = existsSync(file) ? await readFile(file, 'utf8') : undefined;
    const isStale =
      present !== jsonText(schema) && (present?.includes(JSON.stringify(SCHEMA_COMMENT)) ?? true);

    if (isStale) await writeAtomically(file, jsonText(schema));
    (isStale ? result.written : result.kept).push(file);
  }
}

/** What the last commit is built with. A manifest that cannot be read must not stop a first run. */
async function detectBuilds(project: Project, result: Initialised) {
  try {
    return await detectInCheckout(project);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    result.notes.push(error.message);
    return [];
  }
}

async function addConfig(
  file: string,
  starter: Starter,
  builds: Detected[],
  result: Initialised,
): Promise<void> {
  const environment = builds.length > 0 ? asConfig(builds) : undefined;
  await writeAtomically(file, jsonText(starterConfig(starter, `./${schemaFile('config')}`, environment)));

  result.written.push(file);
  result.notes.push(...starter.notes);
  if (environment) result.notes.push(`The project is built with ${listOf(builds.map(({ name }) => name))}.`);
  result.notes.push('assay/ is for you to commit. .assay/ holds runs and caches, and git ignores it.');
}

/** A key may have been set since an earlier `init` found none. */
async function leaveOffline(
  { config }: Project,
  file: string,
  env: NodeJS.ProcessEnv,
  result: Initialised,
): Promise<void> {
  if (config.defaults.models?.join() !== OFFLINE_MODEL) return;

  const starter = await chooseStarter(env);
  if (starter.model === OFFLINE_MODEL) return;

  const text = existsSync(file) ? withStarter(await readFile(file, 'utf8'), starter) : null;
  if (text === null) {
    result.notes.push(
      `A key is set, but the configuration's model is still ${OFFLINE_MODEL}. In "defaults", set "agents": ["${starter.agent}"] and "models": ["${starter.model}"].`,
    );
    return;
  }

  await writeAtomically(file, text);
  result.kept = result.kept.filter((kept) => kept !== file);
  result.written.push(file);
  result.notes.push(...starter.notes);
}

/** Gives the reason when no question can be derived. */
async function addQuestions(project: Project, result: Initialised): Promise<string | undefined> {
  const out = join(project.setsDir, 'generated.json');

  try {
    const { set } = await generateSet(project, {
      out,
      instructions: false,
      schema: `../${schemaFile('set')}`,
    });
    result.written.push(out);
    result.notes.push(
      `Derived ${counted(set.questions.length, 'question')} from the last commit. A run takes them until there are coding tasks.`,
    );
    return undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.message;
  }
}

function nextSteps(has: { questions: boolean; tasks: boolean; build: boolean }): Initialised['next'] {
  const measure = {
    command: 'assay run --against HEAD',
    purpose: 'after you edit the set-up, to learn whether that helped',
  };

  if (has.tasks) return [measure];
  if (has.build) {
    return [
      { command: 'assay doctor', purpose: 'checks the machine, and runs your tests in the sandbox' },
      { command: 'assay generate --tasks 100', purpose: 'makes tasks of your history, for free' },
      measure,
    ];
  }
  return has.questions
    ? [{ command: 'assay run', purpose: 'compares the arms on the questions' }, measure]
    : [];
}

async function addFolder(project: Project, env: NodeJS.ProcessEnv, result: Initialised): Promise<void> {
  const folder = join(project.root, 'assay');
  const config = join(folder, 'config.json');
  const builds = await detectBuilds(project, result);

  await addSchemas(project, folder, result);
  if (project.configFiles.length === 0) await addConfig(config, await chooseStarter(env), builds, result);
  else await leaveOffline(project, config, env, result);

  const obstacle = setFiles(project).length === 0 ? await addQuestions(project, result) : undefined;
  const tasks = taskSetNames(project).length > 0;
  result.next = nextSteps({ questions: obstacle === undefined, tasks, build: builds.length > 0 });
  if (obstacle !== undefined && result.next.length === 0) result.notes.push(obstacle);
}

/** Adds whatever `assay/` lacks for a first run. It changes nothing that someone else wrote. */
export async function initProject(
  project: Project,
  env: NodeJS.ProcessEnv,
  { skill = false } = {},
): Promise<Initialised> {
  const sets = setFiles(project).map((name) => join(project.setsDir, name));
  const result: Initialised = {
    written: [],
    kept: [...project.configFiles, ...sets],
    notes: [],
    ready: false,
    next: [],
  };

  if (project.setsDir === join(project.root, 'assay', 'questions')) {
    await addFolder(project, env, result);
  } else {
    result.notes.push("Assay reads kgbench's files where they are, and an assay/ folder would hide them.");
    result.next = nextSteps({ questions: sets.length > 0, tasks: false, build: false });
  }

  if (skill) {
    const installed = installedClis(env);
    const { written, kept } = await addSkill(project.root, installed.length > 0 ? installed : ['claude']);
    result.written.push(...written);
    result.kept.push(...kept);
    if (written.length > 0)
      result.notes.push('Commit the skill first: until then, --against counts it as your edit.');
  }
  return { ...result, ready: result.next.length > 0 };
}
