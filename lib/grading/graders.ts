import type { Item } from '../plan/item.js';
import { InputError } from '../spec/input-error.js';
import { taskGrader } from '../tasks/grader.js';
import type { Grader } from './contract.js';
import { questionGrader } from './question-grader.js';

/** Every grader, by the name that an item gives in `grader`. */
const GRADERS: Record<string, Grader> = {
  question: questionGrader,
  task: taskGrader,
};

export function graderFor(item: Item): Grader {
  const grader = GRADERS[item.grader];
  if (grader) return grader;

  throw new InputError(
    `Item "${item.id}" needs the grader "${item.grader}", which this release does not have. Upgrade Assay.`,
  );
}
