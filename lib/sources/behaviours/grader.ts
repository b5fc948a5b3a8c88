import { NO_VERDICT, type Observed } from '../../domain/behaviour.js';
import { UNGRADED, type Grade, type Grader } from '../../domain/grading.js';
import type { Item } from '../../domain/item.js';

export const BY_BEHAVIOURS = 'behaviours';

function gradeByBehaviours(
  { behaviours: own = [] }: Item,
  { behaviours = {}, behaviour_notes: notes = {} }: Observed,
): Grade {
  if (own.some(({ id }) => notes[id] === NO_VERDICT)) return { ...UNGRADED, judge_pending: true };

  const seen = own.filter(({ id }) => typeof behaviours[id] === 'boolean');
  if (seen.length === 0) return { ...UNGRADED, grade_detail: 'none of its behaviours could be seen' };

  const missed = seen.filter(({ id }) => !behaviours[id]).map(({ id }) => id);
  return {
    ...UNGRADED,
    score: 1 - missed.length / seen.length,
    passed: missed.length === 0,
    grade_detail: missed.length > 0 ? `missed ${missed.join(', ')}` : null,
  };
}

/** For an item that has nothing else to be scored by: the share of its own behaviours that held, of those that were seen. */
export const behaviourGrader: Grader = {
  // The judge is asked when the behaviours are observed.
  judging: () => 'never',
  grade: ({ item }, observed) => Promise.resolve(gradeByBehaviours(item, observed)),
};
