import {
  SET_VERSION,
  setSchemas,
  type Question,
  type QuestionSet,
} from '../../sources/questions/set-schema.js';
import { evidenceFindings } from '../verify/evidence-rules.js';
import type { FileTree } from '../verify/file-tree.js';
import { keyFindings } from '../verify/key-rules.js';
import { roundRobin, type Draft, type QuestionType } from './draft.js';
import { Structure } from './structure.js';
import { aggregate } from './types/aggregate.js';
import { crossLink } from './types/cross-link.js';
import { entity } from './types/entity.js';
import { importPath } from './types/import-path.js';
import { obligation } from './types/obligation.js';

const { questionsSchema } = setSchemas();

const QUESTION_TYPES = [entity, obligation, importPath, aggregate, crossLink];

const GENERATED_CAVEAT =
  "These questions were generated from the repository's structure. Truths derived from a structure favour the arm that reads that structure, and the questions may not be like your real ones.";

export interface DeriveOptions {
  count: number;
  isAskedAbout?: (path: string) => boolean;
  /** The ids of the questions that a file in the tree leaks, according to the leak scan. */
  leaked(questions: Question[]): Promise<string[]>;
}

export interface Derived {
  set: QuestionSet;
  /** One sentence for each question type that the repository has no material for. */
  skipped: string[];
}

function questionOf(
  { evidence, answer, ...draft }: Draft,
  { cls, name }: QuestionType,
  number: number,
): Question {
  return {
    id: `${cls}-${String(number).padStart(2, '0')}`,
    cls,
    label: name,
    ...draft,
    provenance: { verified_by: 'generated', evidence },
    examples: { right: [answer], wrong: ['I could not tell.'] },
  };
}

function isSound(question: Question, tree: FileTree): boolean {
  if (!questionsSchema.safeParse([question]).success || keyFindings(question).length > 0) return false;
  return evidenceFindings(question, tree).length === 0;
}

/** A type's questions, except those that `assay verify` would flag, as when the prompt contains the answer. */
function* soundQuestions(type: QuestionType, structure: Structure): Generator<Question> {
  const prompts = new Set<string>();

  for (const draft of type.drafts(structure)) {
    const question = questionOf(draft, type, prompts.size + 1);
    if (prompts.has(draft.prompt) || !isSound(question, structure.tree)) continue;

    prompts.add(draft.prompt);
    yield question;
  }
}

function take(questions: Iterator<Question>, count: number): Question[] {
  const taken: Question[] = [];

  while (taken.length < count) {
    const next = questions.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}

/** Derives up to `count` questions, shared evenly among the types. The same tree gives the same set. */
export async function deriveSet(tree: FileTree, options: DeriveOptions): Promise<Derived> {
  const structure = new Structure(tree, options.isAskedAbout);
  const supply = roundRobin<Question>(QUESTION_TYPES.map((type) => soundQuestions(type, structure)));
  // Draw at least one of each type, so that with a small count no type is wrongly reported as skipped.
  const wanted = Math.max(options.count, QUESTION_TYPES.length);
  const drawn: Question[] = [];

  for (let batch = take(supply, wanted); batch.length > 0; batch = take(supply, wanted - drawn.length)) {
    const leaked = await options.leaked(batch);
    drawn.push(...batch.filter(({ id }) => !leaked.includes(id)));
  }

  const chosen = drawn.slice(0, options.count);
  const questions = QUESTION_TYPES.flatMap(({ cls }) => chosen.filter((question) => question.cls === cls));
  const skipped = QUESTION_TYPES.filter(({ cls }) => !drawn.some((question) => question.cls === cls));

  return {
    set: { version: SET_VERSION, caveats: [GENERATED_CAVEAT], questions },
    skipped: skipped.map(({ cls, name, needs }) => `Skipped ${cls} (${name}): found no usable ${needs}.`),
  };
}
