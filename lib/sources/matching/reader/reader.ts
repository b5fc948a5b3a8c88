import type { AnswerText } from '../answer-text.js';
import type { Mark } from '../checklist.js';
import { normalPath } from '../paths.js';
import type { AskedKey } from '../question-key.js';
import { markByShape } from './keys/shapes.js';
import { markAbsence } from './mark-abstention.js';
import { markSteps } from './mark-chain.js';
import { listedBy, markMembers } from './mark-list.js';
import { markName } from './mark-name.js';
import { markFile } from './mark-path.js';
import { markQuotation } from './mark-text.js';
import { readMembers } from './members.js';
import { MOST_READ_CHARACTERS, Passage } from './passage.js';
import { Subject } from './subject.js';
import { unsure } from './verdict.js';

type Reading = (passage: Passage, subject: Subject, key: AskedKey) => Mark;

/** Makes a grader of a reading. An answer that was too long to read whole cannot be called wrong. */
function graderOf(read: Reading): (answer: AnswerText, key: AskedKey) => Mark {
  return (answer, key) => {
    const passage = new Passage(answer.raw);
    const mark = read(passage, new Subject(key.prompt), key);
    if (!passage.isCut || mark.passed) return mark;

    return { ...unsure(`only ${MOST_READ_CHARACTERS} characters of it were read`), score: mark.score };
  };
}

const wordCount = (text: string) => text.trim().split(/\s+/).length;

export const markValue = graderOf(markByShape);

export const markText = graderOf((passage, subject, { gt, rivals = [] }) => {
  const isShort = gt.every(
    (truth) => (wordCount(truth) === 1 && truth.length < 8) || !/[\p{L}\d]/u.test(truth),
  );
  return isShort ? markName(passage, subject, gt, rivals) : markQuotation(passage, subject, gt, false);
});

export const markPath = graderOf((passage, subject, { gt }) => {
  const mark = markFile(passage, subject, gt, 'ending');
  if (mark.passed) return { ...mark, grade_detail: 'the right path' };
  if (mark.review || !markFile(passage, subject, gt, 'name').passed) return mark;

  return { score: 0.5, passed: false, grade_detail: 'the right file name in another folder' };
});

export const markSet = graderOf((passage, subject, key) => {
  const gt = [...new Set(key.gt.map(normalPath))];
  const { hits, extras } = listedBy(passage, subject, readMembers(passage, subject, { gt }, true));
  const score = (2 * hits.size) / (gt.length + hits.size + extras.size);

  return {
    score,
    passed: score === 1,
    grade_detail: `${hits.size}/${gt.length} paths, ${extras.size} extra`,
  };
});

export const markList = graderOf((passage, subject, key) => {
  const gt = [...new Set(key.gt)];
  return markMembers(passage, subject, readMembers(passage, subject, { ...key, gt }), gt.length);
});

export const markChain = graderOf((passage, subject, key) => {
  const given = key.gt.map((step) => subject.gives(step));
  return markSteps(passage, readMembers(passage, subject, key), given);
});

export const markAbstention = graderOf(markAbsence);
