import { roundRobin } from '../../base/lists.js';
import { loadSyntax } from '../../base/syntax.js';
import {
  SET_VERSION,
  setSchemas,
  type Question,
  type QuestionSet,
} from '../../sources/questions/set-schema.js';
import { evidenceFindings } from '../verify/evidence-rules.js';
import type { FileTree } from '../verify/file-tree.js';
import { keyFindings } from '../verify/key-rules.js';
import type { Draft, QuestionType } from './draft.js';
import { examplesOf } from './examples.js';
import { hintsAtItsFile, namesItsFile } from './giveaways.js';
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

/** The most of a set that may name the file that holds the answer. */
const NAMING_SHARE = 1 / 4;

export interface DeriveOptions {
  count: number;
  /** Grade by the KX experiment's token F1, in place of exact keys. */
  tokenF1?: boolean;
  isAskedAbout?: (path: string) => boolean;
  /** The ids of the questions that a file in the tree leaks, according to the leak scan. */
  leaked(questions: Question[]): Promise<string[]>;
}

export interface Derived {
  set: QuestionSet;
  /** One sentence for each question type that the repository has no material for. */
  skipped: string[];
  /** How many of the questions name the file that holds their answer. */
  namingTheFile: number;
}

interface Candidate {
  question: Question;
  namesFile: boolean;
}

function questionOf(draft: Draft, { cls, name }: QuestionType, number: number): Question {
  const { type, truth, rivals } = draft.key;
  const gt = type === 'list' || type === 'chain' ? truth : truth[0];

  return {
    id: `${cls}-${String(number).padStart(2, '0')}`,
    cls,
    label: name,
    prompt: draft.prompt,
    grader: { type, gt, ...(rivals.length > 0 && { rivals }) },
    provenance: { verified_by: 'generated', evidence: draft.evidence },
    examples: examplesOf(draft),
  };
}

/** Token F1 gives a near miss much of the score, so those examples go. */
function withTokenF1({ grader, ...question }: Question): Question {
  const gt = [grader?.gt ?? []].flat().join(', ');
  return {
    ...question,
    grader: { type: 'token-f1', profile: 'kx', gt },
    examples: { right: [gt], wrong: ['I could not tell.'] },
  };
}

function isSound(question: Question, tree: FileTree): boolean {
  if (!questionsSchema.safeParse([question]).success || keyFindings(question).length > 0) return false;
  return evidenceFindings(question, tree).length === 0;
}

/** Drafts that hint at their file come after all that do not, and those that name it come last. */
function* hardestFirst(drafts: Iterable<Draft>): Generator<Draft> {
  const hinting: Draft[] = [];
  const naming: Draft[] = [];

  for (const draft of drafts) {
    if (namesItsFile(draft)) naming.push(draft);
    else if (hintsAtItsFile(draft)) hinting.push(draft);
    else yield draft;
  }
  yield* hinting;
  yield* naming;
}

/** A type's questions, except those that `assay verify` would flag, as when the key accepts a near miss. */
function* soundQuestions(type: QuestionType, structure: Structure, tokenF1 = false): Generator<Candidate> {
  const prompts = new Set<string>();

  for (const draft of hardestFirst(type.drafts(structure))) {
    if (prompts.has(draft.prompt)) continue;

    const exact = questionOf(draft, type, prompts.size + 1);
    const question = tokenF1 ? withTokenF1(exact) : exact;
    if (!isSound(exact, structure.tree) || (tokenF1 && !isSound(question, structure.tree))) continue;

    prompts.add(draft.prompt);
    yield { question, namesFile: namesItsFile(draft) };
  }
}

function* withFewNamingTheFile(candidates: Iterable<Candidate>, most: number): Generator<Candidate> {
  let naming = 0;

  for (const candidate of candidates) {
    if (!candidate.namesFile || ++naming <= most) yield candidate;
  }
}

/** Keeps those that name their file a minority in a repository that runs short of others, unless it has no others. */
function mostlyUnnamed(candidates: Candidate[]): Candidate[] {
  const others = candidates.filter(({ namesFile }) => !namesFile).length;
  return others === 0 ? candidates : [...withFewNamingTheFile(candidates, others - 1)];
}

function take<Entry>(entries: Iterator<Entry>, count: number): Entry[] {
  const taken: Entry[] = [];

  while (taken.length < count) {
    const next = entries.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}

/** Derives up to `count` questions, shared evenly among the types. The same tree gives the same set. */
export async function deriveSet(tree: FileTree, options: DeriveOptions): Promise<Derived> {
  const structure = new Structure(tree, await loadSyntax(), options.isAskedAbout);
  // Draw at least one of each type, so that with a small count no type is wrongly reported as skipped.
  const wanted = Math.max(options.count, QUESTION_TYPES.length);
  const supply = withFewNamingTheFile(
    roundRobin(QUESTION_TYPES.map((type) => soundQuestions(type, structure, options.tokenF1))),
    Math.floor(wanted * NAMING_SHARE),
  );
  const drawn: Candidate[] = [];

  for (let batch = take(supply, wanted); batch.length > 0; batch = take(supply, wanted - drawn.length)) {
    const leaked = await options.leaked(batch.map(({ question }) => question));
    drawn.push(...batch.filter(({ question }) => !leaked.includes(question.id)));
  }

  const chosen = mostlyUnnamed(drawn.slice(0, options.count));
  const ofType = (candidates: Candidate[], { cls }: QuestionType) =>
    candidates.map(({ question }) => question).filter((question) => question.cls === cls);
  const skipped = QUESTION_TYPES.filter((type) => ofType(drawn, type).length === 0);

  return {
    set: {
      version: SET_VERSION,
      caveats: [GENERATED_CAVEAT],
      questions: QUESTION_TYPES.flatMap((type) => ofType(chosen, type)),
    },
    skipped: skipped.map(({ cls, name, needs }) => `Skipped ${cls} (${name}): found no usable ${needs}.`),
    namingTheFile: chosen.filter(({ namesFile }) => namesFile).length,
  };
}
