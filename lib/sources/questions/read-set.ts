import { readDocument, type Document, type KeyPath } from '../../base/document.js';
import { InputError } from '../../base/input-error.js';
import { displayPath, readTextFile } from '../../base/text-file.js';
import { validate } from '../../base/validate.js';
import { kxQuestionsSchema, questionsSchema, setSchema, type QuestionSet } from './set-schema.js';

/** A set as its author wrote it, less the disabled questions. */
export interface SetFile extends QuestionSet {
  path: string;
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

function validateAnyShape(document: Document): { set: QuestionSet; listPath: KeyPath } {
  if (document.value === null) return { set: { questions: [] }, listPath: [] };
  if (!Array.isArray(document.value)) return { set: validate(document, setSchema), listPath: ['questions'] };

  const schema = isKxQuestion(document.value[0]) ? kxQuestionsSchema : questionsSchema;
  return { set: { questions: validate(document, schema) }, listPath: [] };
}

export async function readSet(path: string): Promise<SetFile> {
  const document = await readAnyFormat(path);
  const { set, listPath } = validateAnyShape(document);

  const questions = set.questions.filter(({ enabled }) => enabled !== false);
  if (questions.length === 0) {
    const fix = set.questions.length > 0 ? 'Every one has "enabled": false; enable one.' : 'Add one.';
    throw new InputError(`the set has no question to run. ${fix}`, { file: document.file });
  }

  const lineOf = (id: string) =>
    document.lineOf([...listPath, set.questions.findIndex((question) => question.id === id)]);
  return { ...set, questions, path, lineOf };
}
