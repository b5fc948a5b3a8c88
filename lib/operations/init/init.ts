import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, listOf } from '../../base/input-error.js';
import { asConfig, detectInCheckout } from '../../runtime/environment/detect.js';
import { extensionsOf } from '../../sources/extensions/extensions.js';
import { setFiles } from '../../sources/questions/find-set.js';
import type { Project } from '../../storage/project/project.js';
import { writeAtomically } from '../../storage/store/folder-store.js';
import { generateSet } from '../generate-questions/generate.js';
import { jsonSchemas, SCHEMA_COMMENT } from './json-schemas.js';
import { chooseStarter, starterConfig } from './starter-config.js';

const schemaFile = (name: string) => `schemas/${name}.schema.json`;
const jsonText = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

export interface Initialised {
  /** Absolute paths. */
  written: string[];
  kept: string[];
  notes: string[];
  /** Whether the project now has a set to run. */
  ready: boolean;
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

/** The `environment` of the last commit, if it has one. A manifest that cannot be read must not stop a first run. */
async function detectedEnvironment(project: Project): Promise<{ environment?: object; notes: string[] }> {
  try {
    const detected = await detectInCheckout(project);
    if (detected.length === 0) return { notes: [] };

    const names = listOf(detected.map(({ name }) => name));
    const note = `The project is built with ${names}. "assay doctor" runs its tests in the sandbox.`;
    return { environment: asConfig(detected), notes: [note] };
  } catch (error) {
    if (error instanceof InputError) return { notes: [error.message] };
    throw error;
  }
}

async function addConfig(
  project: Project,
  folder: string,
  env: NodeJS.ProcessEnv,
  result: Initialised,
): Promise<void> {
  const starter = await chooseStarter(env);
  const { environment, notes } = await detectedEnvironment(project);
  const file = join(folder, 'config.json');

  await writeAtomically(file, jsonText(starterConfig(starter, `./${schemaFile('config')}`, environment)));
  result.written.push(file);
  result.notes.push(...starter.notes, ...notes);
}

async function addSet(project: Project, result: Initialised): Promise<void> {
  const out = join(project.setsDir, 'generated.json');

  try {
    const { set, skipped } = await generateSet(project, {
      out,
      instructions: false,
      schema: `../${schemaFile('set')}`,
    });
    result.written.push(out);
    result.notes.push(`Derived ${set.questions.length} questions from the last commit.`, ...skipped);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    result.ready = false;
    result.notes.push(error.message);
  }
}

/** Adds whatever `assay/` lacks for a first run. It changes nothing that someone else wrote. */
export async function initProject(project: Project, env: NodeJS.ProcessEnv): Promise<Initialised> {
  const folder = join(project.root, 'assay');
  const sets = setFiles(project).map((name) => join(project.setsDir, name));
  const result: Initialised = {
    written: [],
    kept: [...project.configFiles, ...sets],
    notes: [],
    ready: true,
  };

  if (project.setsDir !== join(folder, 'questions')) {
    const note = "Assay reads kgbench's files where they are, and an assay/ folder would hide them.";
    return { ...result, notes: [note], ready: sets.length > 0 };
  }

  await addSchemas(project, folder, result);
  if (project.configFiles.length === 0) await addConfig(project, folder, env, result);
  if (sets.length === 0) await addSet(project, result);
  return result;
}
