import { UNGRADED, type Grade, type Grader, type Judge } from '../../domain/grading.js';
import type { Item } from '../../domain/item.js';
import { AnswerText } from '../matching/answer-text.js';
import { assertedFacts, type Mark } from '../matching/checklist.js';
import { contaminationOf, suspectsTest } from '../matching/contamination.js';
import {
  questionKeySchema,
  replaceableTypes,
  type AskedKey,
  type QuestionKey,
} from '../matching/question-key.js';
import { markFacts } from '../matching/reader/mark-facts.js';
import {
  markAbstention,
  markChain,
  markList,
  markPath,
  markSet,
  markText,
  markValue,
} from '../matching/reader/reader.js';
import { markByMarkers, markContains, markRegex, markTokenF1 } from '../matching/whole-answer.js';
import { expectationsOf } from './expectations.js';
import {
  asksJudgeAlike,
  judgeAgainstTruth,
  judgeChecklist,
  judgeRubric,
  MOST_JUDGED_CHARACTERS,
  PENDING,
} from './judge.js';
import { askedKey, keyFor } from './older-keys.js';
import { keyOf, type Question } from './set-schema.js';

/** Null when only the judge or the user's own program can score. */
const MARKERS: Record<QuestionKey['type'], (answer: AnswerText, key: AskedKey) => Mark | null> = {
  value: markValue,
  number: markValue,
  list: markList,
  chain: markChain,
  text: markText,
  checklist: markFacts,
  abstain: (answer, key) => (key.abstainMarkers.length > 0 ? markByMarkers : markAbstention)(answer, key),
  path: markPath,
  contains: markContains,
  regex: markRegex,
  set: markSet,
  'token-f1': markTokenF1,
  llm: () => null,
  command: () => null,
};

/** A checklist that an author adds to a question with one truth, such as a generated one, must hold too. */
function markByKey(answer: AnswerText, key: AskedKey): Mark | null {
  const mark = MARKERS[key.type](answer, key);
  const hasBoth = key.checklist.length > 0 && replaceableTypes.some((type) => type === key.type);
  if (!hasBoth || !mark?.passed) return mark;

  const facts = markFacts(answer, key);
  return facts.passed ? mark : { ...facts, score: 0 };
}

/** What a key makes of an answer with no judge, given its program's mark if it has one. Null when only the judge can score it. */
export function markAnswer(answer: AnswerText, key: AskedKey, byProgram?: Mark): Mark | null {
  const mark = byProgram ?? markByKey(answer, key);
  const asserted = assertedFacts(key.forbidden, answer);
  if (asserted.length === 0) return mark && { hallucinated: false, ...mark };

  const detail = `forbidden fact asserted: ${asserted.join(', ')}`;
  return { ...mark, review: undefined, score: 0, passed: false, hallucinated: true, grade_detail: detail };
}

/** As `markAnswer`, for a question as its author wrote it. */
export function markQuestion(question: Question, answer: string): Mark | null {
  return markAnswer(new AnswerText(answer), askedKey(question.prompt, keyOf(question)));
}

async function gradeByRubric(item: Item, answer: string, key: QuestionKey, judge: Judge | null) {
  const opinion = judge ? await judgeRubric(judge, item.prompt, answer, key) : PENDING;
  const score = opinion.judge_score;
  if (score === null) return { ...opinion, grade_detail: 'waiting for the judge' };

  return { ...opinion, score, passed: score === 1, grade_detail: 'judged against the rubric' };
}

/** Lets the judge decide an answer that the rules could not. It has no score until there is a verdict. */
async function decide(
  grade: Grade,
  answer: string,
  key: AskedKey,
  judge: Judge | null,
): Promise<Partial<Grade>> {
  const isAsked = judge !== null && key.type !== 'checklist';
  const opinion = isAsked ? await judgeAgainstTruth(judge, answer, key) : grade;
  const score = opinion.judge_score;
  if (score === null) return { ...PENDING, score, passed: null, grade_detail: 'waiting for the judge' };

  return {
    ...opinion,
    score,
    passed: score === 1,
    review: undefined,
    grade_detail: `decided by the judge: ${grade.review ?? ''}`,
  };
}

/** Whether the key's grader is one that reads answers, and so may be unable to tell. */
function canBeUnsure({ type }: QuestionKey): boolean {
  return !['contains', 'regex', 'token-f1', 'command'].includes(type);
}

function notesOn(answer: AnswerText, grade: Grade): string[] {
  const notes: string[] = [];

  if (suspectsTest(answer)) notes.push('The answer remarks that this looks like a test.');
  if (grade.judge_score !== null && answer.raw.length > MOST_JUDGED_CHARACTERS) {
    notes.push('The judge read only the start and the end of this long answer.');
  }
  return notes;
}

export const questionGrader: Grader = {
  version: 2,

  judging(item) {
    const key = keyFor(item);
    if (key.type === 'llm' || (key.review === 'judge' && canBeUnsure(key))) return 'required';
    return key.type === 'checklist' ? 'optional' : 'never';
  },

  runsProgram: (item) => questionKeySchema.parse(item.key).program !== undefined,
  asksJudgeAlike,
  expects: expectationsOf,

  async grade({ item, answer }, context) {
    const { judge, setFile } = context;
    const key = keyFor(item);
    const text = new AnswerText(answer);
    const programGrader = key.program && (await import('./program-grader.js'));
    const byProgram = await programGrader?.markByProgram(item, answer, context);
    const mark = markAnswer(text, key, byProgram);

    const contamination = contaminationOf(text, item, setFile);
    if (contamination) {
      return { ...UNGRADED, grade_detail: contamination, contamination, score_if_clean: mark?.score ?? null };
    }

    const grade: Grade = { ...UNGRADED, ...(mark ?? (await gradeByRubric(item, answer, key, judge))) };
    if (judge && key.type === 'checklist') {
      Object.assign(grade, await judgeChecklist(judge, item.prompt, answer, key));
    }
    if (grade.review && key.review === 'judge') Object.assign(grade, await decide(grade, answer, key, judge));

    const notes = notesOn(text, grade);
    return notes.length > 0 ? { ...grade, notes } : grade;
  },
};
