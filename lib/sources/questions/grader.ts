import { UNGRADED, type Grade, type Grader, type Judge } from '../../domain/grading.js';
import type { Item } from '../../domain/item.js';
import { abstains } from '../matching/abstain.js';
import { AnswerText } from '../matching/answer-text.js';
import { assertedFacts, markChecklist, matchFacts, type Mark } from '../matching/checklist.js';
import { contaminationOf, suspectsTest } from '../matching/contamination.js';
import { markChain, markList, markValue } from '../matching/first-reader.js';
import { questionKeySchema, type AskedKey, type QuestionKey } from '../matching/question-key.js';
import { markContains, markPath, markRegex, markSet, markTokenF1 } from '../matching/whole-answer.js';
import { asksJudgeAlike, judgeChecklist, judgeRubric, MOST_JUDGED_CHARACTERS, PENDING } from './judge.js';
import { askedKey } from './older-keys.js';
import { keyOf, type Question } from './set-schema.js';

function markAbstention(answer: AnswerText, key: QuestionKey): Mark {
  if (abstains(answer, key.abstainMarkers)) return { score: 1, passed: true, grade_detail: 'abstained' };
  return { score: 0, passed: false, grade_detail: 'did not abstain', hallucinated: true };
}

/** Null when only the judge or the user's own program can score. */
const MARKERS: Record<QuestionKey['type'], (answer: AnswerText, key: AskedKey) => Mark | null> = {
  value: markValue,
  number: markValue,
  list: markList,
  chain: markChain,
  text: markValue,
  checklist: (answer, { checklist }) => markChecklist(checklist, matchFacts(checklist, answer)),
  abstain: markAbstention,
  path: markPath,
  contains: markContains,
  regex: markRegex,
  set: markSet,
  'token-f1': markTokenF1,
  llm: () => null,
  command: () => null,
};

/** What a key makes of an answer with no judge, given its program's mark if it has one. Null when only the judge can score it. */
export function markAnswer(answer: AnswerText, key: AskedKey, byProgram?: Mark): Mark | null {
  const mark = byProgram ?? MARKERS[key.type](answer, key);
  const asserted = assertedFacts(key.forbidden, answer);
  if (asserted.length === 0) return mark && { hallucinated: false, ...mark };

  const detail = `forbidden fact asserted: ${asserted.join(', ')}`;
  return { ...mark, score: 0, passed: false, hallucinated: true, grade_detail: detail };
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

function notesOn(answer: AnswerText, grade: Grade): string[] {
  const notes: string[] = [];

  if (suspectsTest(answer)) notes.push('The answer remarks that this looks like a test.');
  if (grade.judge_score !== null && answer.raw.length > MOST_JUDGED_CHARACTERS) {
    notes.push('The judge read only the start and the end of this long answer.');
  }
  return notes;
}

export const questionGrader: Grader = {
  judging(item) {
    const { type } = questionKeySchema.parse(item.key);
    if (type === 'llm') return 'required';
    return type === 'checklist' ? 'optional' : 'never';
  },

  runsProgram: (item) => questionKeySchema.parse(item.key).program !== undefined,
  asksJudgeAlike,

  async grade({ item, answer }, context) {
    const { judge, setFile } = context;
    const key = askedKey(item.prompt, questionKeySchema.parse(item.key));
    const text = new AnswerText(answer);
    const byProgram =
      key.program && (await (await import('./program-grader.js')).markByProgram(item, answer, context));
    const mark = markAnswer(text, key, byProgram);

    const contamination = contaminationOf(text, item, setFile);
    if (contamination) {
      return { ...UNGRADED, grade_detail: contamination, contamination, score_if_clean: mark?.score ?? null };
    }

    const grade: Grade = { ...UNGRADED, ...(mark ?? (await gradeByRubric(item, answer, key, judge))) };
    if (judge && key.type === 'checklist') {
      Object.assign(grade, await judgeChecklist(judge, item.prompt, answer, key));
    }

    const notes = notesOn(text, grade);
    return notes.length > 0 ? { ...grade, notes } : grade;
  },
};
