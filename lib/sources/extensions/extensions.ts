import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { difference } from 'es-toolkit';
import * as z from 'zod';
import { InputError, listOf, messageOf } from '../../base/input-error.js';
import { objectOf } from '../../base/json.js';
import { likelyTypoOf } from '../../base/misspelling.js';
import { validate } from '../../base/validate.js';
import { timeoutSchema } from '../../domain/config.js';
import { EXTENSION_METHODS, type ExtensionPart } from '../../domain/extension.js';
import { agentKinds } from '../../runtime/agents/agents.js';
import type { Project } from '../../storage/project/project.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { graderTypes, replaceableTypes } from '../matching/question-key.js';
import { storeBundle, type Bundle } from './bundle.js';
import { callProgram, extensionCommand } from './user-program.js';

const IMPORT_TIMEOUT_MS = 20_000;

/** One grader, source or agent that an extension adds. */
export interface ExtensionEntry {
  name: string;
  bundle: Bundle;
  timeoutMs?: number;
}

/** All that a project's extensions add, by name. */
export type Extensions = Record<ExtensionPart, Map<string, ExtensionEntry>>;

const PARTS = ['graders', 'sources', 'agents'] as const;
const BUILT_IN: Record<ExtensionPart, readonly string[]> = {
  graders: difference(graderTypes, replaceableTypes),
  sources: [],
  agents: agentKinds,
};

function partSchema(part: ExtensionPart) {
  const method = EXTENSION_METHODS[part];
  const error = `give an object with a function "${method}".`;
  const entry = z
    .looseObject({ timeoutMs: timeoutSchema.optional() }, { error })
    // The outline has the text "function" in place of each function.
    .refine((fields) => fields[method] === 'function', error)
    .refine((fields) => !('timeout' in fields), 'unknown key "timeout". Did you mean "timeoutMs"?');

  return z.record(z.string(), entry, { error: `give an object that has the ${part} by name.` }).default({});
}

const outlineSchema = z.object({
  graders: partSchema('graders'),
  sources: partSchema('sources'),
  agents: partSchema('agents'),
});

/** Imports a module, and gives the outline of its exports. */
async function describeModule(project: Project, { file, tree }: Bundle) {
  const call = { name: 'importing the extension', folder: await treeFolder(project, tree), input: null };
  const value = await callProgram(extensionCommand('.'), { ...call, timeoutMs: IMPORT_TIMEOUT_MS }).catch(
    (error: unknown) => {
      const advice =
        'It is imported away from your repository, so do slow work, and whatever needs your files or variables, inside its functions.';
      throw new InputError(`${messageOf(error)}\n${advice}`, { file });
    },
  );

  const outline = validate({ file, value, lineOf: () => undefined }, outlineSchema);
  const exported = Object.keys(objectOf(value));
  const absent = PARTS.filter((part) => !exported.includes(part));

  for (const name of exported) {
    const meant = likelyTypoOf(name, absent);
    if (meant) throw new InputError(`it exports "${name}". Did you mean "${meant}"?`, { file });
  }
  if (PARTS.some((part) => Object.keys(outline[part]).length > 0)) return outline;

  const found = exported.map((name) => `"${name}"`);
  throw new InputError(
    `the extension adds nothing: it exports ${listOf(found) || 'nothing'}. Give it a named export: "export const graders = { … }", "sources" or "agents".`,
    { file },
  );
}

function add(extensions: Extensions, part: ExtensionPart, entry: ExtensionEntry): void {
  const { name, bundle } = entry;
  const owner = BUILT_IN[part].includes(name) ? 'Assay' : extensions[part].get(name)?.bundle.file;
  if (owner)
    throw new InputError(`${part}: ${owner} already has "${name}". Rename it.`, { file: bundle.file });
  extensions[part].set(name, entry);
}

async function readExtensions(project: Project): Promise<Extensions> {
  const extensions: Extensions = { graders: new Map(), sources: new Map(), agents: new Map() };

  for (const [index, file] of project.config.extensions.entries()) {
    if (!statSync(resolve(project.root, file), { throwIfNoEntry: false })?.isFile()) {
      throw project.errorAt(
        ['extensions', index],
        `there is no file ${file}. Give its path from the repository's root.`,
      );
    }

    const bundle = await storeBundle(project, file);
    const outline = await describeModule(project, bundle);

    for (const part of PARTS) {
      for (const [name, { timeoutMs }] of Object.entries(outline[part])) {
        add(extensions, part, { name, bundle, timeoutMs });
      }
    }
  }
  return extensions;
}

const loaded = new WeakMap<Project, Promise<Extensions>>();

/** Stores and checks the project's extensions, once for each opened project. */
export function extensionsOf(project: Project): Promise<Extensions> {
  const extensions = loaded.get(project) ?? readExtensions(project);
  loaded.set(project, extensions);
  return extensions;
}
