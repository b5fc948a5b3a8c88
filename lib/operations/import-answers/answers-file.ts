import * as z from 'zod';
import { CODE_FENCE_FAULT, isCodeFence, parseJsonDocument, type Document } from '../../base/document.js';
import { InputError, suggest, type Place } from '../../base/input-error.js';
import { objectOf } from '../../base/json.js';
import { likelyTypoOf } from '../../base/misspelling.js';
import { displayPath, MAX_FILE_MB, readTextFile } from '../../base/text-file.js';
import { errorAt, validate } from '../../base/validate.js';
import { cellId, type CellIdentity } from '../../domain/cell-id.js';
import { MAX_CELLS } from '../../domain/run-options.js';
import { MAX_ANSWER_BYTES, MAX_ANSWER_MB } from '../../runtime/agents/stream/reading.js';
import { idSchema } from '../../sources/questions/set-schema.js';
import { importedUsageSchema } from './imported-usage.js';

/** The agent and the model of an answer that names none. */
const IMPORTED = 'imported';
const MOST_REPS = 1000;
const COMMENT_LINE = /^(\/\/|#|\/\*.*\*\/$)/;

const name = z.string().trim().min(1, 'this is empty. Fill it in.');
const amount = z.number().nonnegative().nullish();

/** Other keys are left alone, since the file is often another tool's own output. */
const lineSchema = z.object({
  id: idSchema,
  arm: name.nullish(),
  condition: name.nullish(),
  answer: z.union([z.string(), z.number().transform(String), z.null()], {
    error: 'give the answer as text, or null when there was none.',
  }),
  rep: z.int().min(1, 'repetitions are counted from 1.').max(MOST_REPS).nullish(),
  agent: name.nullish(),
  model: name.nullish(),
  usage: importedUsageSchema.nullish(),
  cost_usd: amount,
  total_cost_usd: amount,
  num_turns: amount,
  wall_s: amount,
  wall_ms: amount,
  is_error: z.boolean().nullish(),
});

export type ImportedAnswer = z.infer<typeof lineSchema> & { identity: CellIdentity };

function parseLine(text: string, { file, line }: Place): Document {
  try {
    return { file, value: JSON.parse(text), lineOf: () => line };
  } catch {
    return parseLooseLine(text, { file, line });
  }
}

/** Allows comments and trailing commas, at a cost in speed. */
function parseLooseLine(text: string, place: Place): Document {
  try {
    return { ...parseJsonDocument(text.replace(/,$/, ''), place.file), lineOf: () => place.line };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (isCodeFence(text)) throw new InputError(CODE_FENCE_FAULT, place);
    throw new InputError('this line is not valid JSON. Put one whole object on each line.', place);
  }
}

/** Rejects a likely typo of a known key. Unknown keys are allowed, so its value would otherwise be silently lost. */
function checkSpelling(document: Document): void {
  const known = Object.keys(lineSchema.shape);
  const given = Object.keys(objectOf(document.value));
  const absent = known.filter((field) => !given.includes(field));

  for (const key of given.filter((entry) => !known.includes(entry) && !entry.startsWith('_'))) {
    const meant = likelyTypoOf(key, absent);
    if (meant === undefined) continue;

    const fix = `Did you mean "${meant}"? A key that begins with "_" is a comment.`;
    throw errorAt(document, [], `unknown key "${key}".\n${fix}`);
  }
}

function readAnswer(document: Document, itemIds: Set<string>): ImportedAnswer {
  checkSpelling(document);
  const line = validate(document, lineSchema);

  const arm = line.arm ?? line.condition;
  if (!arm) throw errorAt(document, ['arm'], 'this is missing. Name the set-up that gave the answer.');
  if (!itemIds.has(line.id)) {
    const known = suggest(line.id, [...itemIds], 'ids');
    throw errorAt(document, [], `the set has no enabled question "${line.id}".\n${known}`);
  }
  if (Buffer.byteLength(line.answer ?? '') > MAX_ANSWER_BYTES)
    throw errorAt(document, ['answer'], `this is over the limit of ${MAX_ANSWER_MB} MB. Shorten it.`);

  const { id, agent, model, rep } = line;
  return {
    ...line,
    identity: { item: id, arm, agent: agent ?? IMPORTED, model: model ?? IMPORTED, rep: rep ?? 1 },
  };
}

function* entriesOfLines(text: string, file: string): Generator<Document> {
  const lines = text.split('\n').map((line) => line.trim());

  for (const [index, line] of lines.entries()) {
    if (line !== '' && !COMMENT_LINE.test(line)) yield parseLine(line, { file, line: index + 1 });
  }
}

function entriesOfList(text: string, file: string): Document[] {
  const list = parseJsonDocument(text, file);
  return validate(list, z.array(z.unknown())).map((value, index) => {
    return { file, value, lineOf: (path) => list.lineOf([index, ...path]) };
  });
}

/** Reads JSON Lines, or a JSON list, of answers to these items. Any fault refuses the whole file, with its line. */
export async function readAnswers(path: string, itemIds: Set<string>): Promise<ImportedAnswer[]> {
  const file = displayPath(path);
  const text = await readTextFile(path, MAX_FILE_MB.answers);
  const entries = text.trimStart().startsWith('[') ? entriesOfList(text, file) : entriesOfLines(text, file);
  const seen = new Map<string, Document>();
  const answers: ImportedAnswer[] = [];

  for (const entry of entries) {
    if (answers.length === MAX_CELLS)
      throw errorAt(
        entry,
        [],
        `there are more than ${MAX_CELLS} answers, the limit of a run. Split the file.`,
      );

    const answer = readAnswer(entry, itemIds);
    const cell = cellId(answer.identity);
    const first = seen.get(cell);
    if (first) {
      const problem = `the cell ${cell} is repeated from line ${first.lineOf([]) ?? 1}.`;
      throw errorAt(entry, [], `${problem} Delete one, or give this one another "rep".`);
    }

    seen.set(cell, entry);
    answers.push(answer);
  }

  if (answers.length > 0) return answers;
  throw new InputError('there are no answers. Give each a line with "id", "arm" and "answer".', { file });
}
