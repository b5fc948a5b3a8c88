import { availableParallelism } from 'node:os';
import { memoize, uniqBy } from 'es-toolkit';
import pLimit from 'p-limit';
import { contentKey } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import { allFinished } from '../../base/lists.js';
import { displayPath } from '../../base/text-file.js';
import type { GradingContext } from '../../domain/grading.js';
import type { Item } from '../../domain/item.js';
import type { Project } from '../../storage/project/project.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { extensionsOf } from '../extensions/extensions.js';
import { questionKeySchema, type GraderProgram } from '../matching/question-key.js';
import { itemOf } from './items.js';
import { storeCommand } from './program-files.js';
import { markByProgram } from './program-grader.js';
import type { SetFile } from './read-set.js';
import type { Question } from './set-schema.js';

/** An answer that any grader must be able to score. */
const TRIAL_ANSWER = 'I do not know.';

const TRIAL_ADVICE = `It was tried on the answer "${TRIAL_ANSWER}", and must score a wrong answer within "timeoutMs".`;
const COMMAND_ADVICE =
  'It runs in a folder with only the files that "command" and "files" name, and their relative JavaScript imports.';

/** Names the question in a fault of its grader. */
async function namingQuestion<Result>(
  set: SetFile,
  id: string,
  work: Promise<Result>,
  advice = '',
): Promise<Result> {
  return work.catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    const place = { file: displayPath(set.path), line: set.lineOf(id) };
    throw new InputError(`question "${id}": ${error.message}\n${advice}`.trim(), place);
  });
}

export function programContext(project: Project): Pick<GradingContext, 'programFolder'> {
  return { programFolder: (tree) => treeFolder(project, tree) };
}

/** Tries each program once with each of its options, so that a broken one is named before any spend. */
async function tryPrograms(project: Project, set: SetFile, items: Item[]): Promise<void> {
  const trials = items.flatMap((item) => {
    const { program, options = {} } = questionKeySchema.parse(item.key);
    return program ? { item, program, options } : [];
  });
  const distinct = uniqBy(trials, ({ program, options }) => contentKey([program, options]));
  const limit = pLimit(availableParallelism());

  await allFinished(
    distinct.map(({ item, program }) => {
      const advice = 'command' in program ? `${TRIAL_ADVICE} ${COMMAND_ADVICE}` : TRIAL_ADVICE;
      return limit(() =>
        namingQuestion(set, item.id, markByProgram(item, TRIAL_ANSWER, programContext(project)), advice),
      );
    }),
  );
}

/** The set's items, with the program of each question that has one stored and tried, and the scripts to hide from agents. */
export async function withPrograms(
  project: Project,
  set: SetFile,
): Promise<{ items: Item[]; scripts: string[] }> {
  const { graders } = await extensionsOf(project);
  const scripts: string[] = [];
  const stored = memoize(
    ({ command = [], files = [] }: NonNullable<Question['grader']>) => storeCommand(project, command, files),
    { getCacheKey: ({ command, files }) => JSON.stringify([command, files]) },
  );

  async function programOf({ id, grader }: Question): Promise<GraderProgram | undefined> {
    const entry = graders.get(grader?.type ?? '');
    if (entry) return { name: entry.name, ...entry.bundle, timeoutMs: grader?.timeoutMs ?? entry.timeoutMs };
    if (grader?.type !== 'command') return undefined;

    const { script, ...program } = await namingQuestion(set, id, stored(grader));
    if (script) scripts.push(script);
    return { ...program, timeoutMs: grader.timeoutMs };
  }

  const items: Item[] = [];
  for (const question of set.questions) items.push(itemOf(question, await programOf(question)));

  await tryPrograms(project, set, items);
  return { items, scripts };
}
