import { resolve } from 'node:path';
import { isPlainObject } from 'es-toolkit';
import { readDocument, type Document, type KeyPath } from '../../base/document.js';
import { InputError } from '../../base/input-error.js';
import { displayPath, readTextFile } from '../../base/text-file.js';
import { validate } from '../../base/validate.js';
import type { ExtensionRef } from '../../domain/plan.js';
import { MAX_CELLS } from '../../domain/run-options.js';
import type { Project } from '../../storage/project/project.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { extensionsOf, type ExtensionEntry, type Extensions } from '../extensions/extensions.js';
import { callProgram, DEFAULT_TIMEOUT_MS, extensionCommand } from '../extensions/user-program.js';
import { findSet } from './find-set.js';
import { kxQuestionsSchema, setSchemas, type QuestionSet } from './set-schema.js';

/** A set as its author wrote it, less the disabled questions. */
export interface SetFile extends QuestionSet {
  path: string;
  /** The extension's source that gave the questions, when `path` is that extension's module. */
  extension?: ExtensionRef;
  /** The line on which a question begins. */
  lineOf(id: string): number | undefined;
}

async function readAnyFormat(path: string): Promise<Document> {
  if (!/\.[ct]sv$/i.test(path)) return readDocument(path);

  const { parseSpreadsheet } = await import('./spreadsheet.js');
  return parseSpreadsheet(await readTextFile(path), displayPath(path));
}

function isKxQuestion(entry: unknown): boolean {
  return typeof entry === 'object' && entry !== null && 'query' in entry && !('prompt' in entry);
}

function validateAnyShape(
  document: Document,
  addedGraders: string[],
): { set: QuestionSet; listPath: KeyPath } {
  const { setSchema, questionsSchema } = setSchemas(addedGraders);
  if (document.value === null) return { set: { questions: [] }, listPath: [] };
  if (!Array.isArray(document.value)) return { set: validate(document, setSchema), listPath: ['questions'] };

  const schema = isKxQuestion(document.value[0]) ? kxQuestionsSchema : questionsSchema;
  return { set: { questions: validate(document, schema) }, listPath: [] };
}

/** Comes before validation, which needs memory for each fault of each entry. */
function checkLength({ file, value }: Document): void {
  const list = isPlainObject(value) ? (value.questions as unknown) : value;
  if (!Array.isArray(list) || list.length <= MAX_CELLS) return;
  throw new InputError(`the set has ${list.length} questions, over the limit of ${MAX_CELLS}. Split it.`, {
    file,
  });
}

function parseSet(path: string, document: Document, { graders }: Extensions): SetFile {
  checkLength(document);
  const { set, listPath } = validateAnyShape(document, [...graders.keys()]);

  const questions = set.questions
    .filter(({ enabled }) => enabled !== false)
    .map((question) =>
      set.review ? { ...question, grader: { review: set.review, ...question.grader } } : question,
    );
  if (questions.length === 0) {
    const fix = set.questions.length > 0 ? 'Every one has "enabled": false; enable one.' : 'Add one.';
    throw new InputError(`the set has no question to run. ${fix}`, { file: document.file });
  }

  const lineOf = (id: string) =>
    document.lineOf([...listPath, set.questions.findIndex((question) => question.id === id)]);
  return { ...set, questions, path, lineOf };
}

async function askSource(project: Project, { name, bundle, timeoutMs }: ExtensionEntry): Promise<Document> {
  const file = `${bundle.file}, source "${name}"`;
  const value = await callProgram(extensionCommand('.', 'sources', name), {
    name: `the source "${name}" of ${bundle.file}`,
    folder: await treeFolder(project, bundle.tree),
    input: project.root,
    timeoutMs: timeoutMs ?? DEFAULT_TIMEOUT_MS,
    env: process.env,
  });

  if (typeof value === 'object' && value !== null) return { file, value, lineOf: () => undefined };
  throw new InputError(`"load" gave ${JSON.stringify(value)}. Return a list of questions.`, { file });
}

/** Reads a set by its name, its file or the name of an extension's source. The name is optional when there is only one. */
export async function readSet(project: Project, nameOrFile: string | undefined): Promise<SetFile> {
  const extensions = await extensionsOf(project);
  const found = findSet(project, nameOrFile, extensions.sources);
  if (typeof found === 'string') return parseSet(found, await readAnyFormat(found), extensions);

  const set = parseSet(resolve(project.root, found.bundle.file), await askSource(project, found), extensions);
  return { ...set, set: found.name, extension: { name: found.name, ...found.bundle } };
}
