import { InputError } from '../base/input-error.js';
import type { Grader } from '../domain/grading.js';
import type { Item } from '../domain/item.js';
import { beamGrader } from './datasets/beam/grader.js';
import { financebenchGrader } from './datasets/financebench/grader.js';
import { graphragBenchGrader } from './datasets/graphrag-bench/grader.js';
import { healthbenchGrader } from './datasets/healthbench/grader.js';
import { legalbenchRagGrader } from './datasets/legalbench-rag/grader.js';
import { questionGrader } from './questions/grader.js';
import { taskGrader } from './tasks/grader.js';

/** Every grader, by the name that an item gives in `grader`. */
const GRADERS: Record<string, Grader> = {
  question: questionGrader,
  'legalbench-rag': legalbenchRagGrader,
  'graphrag-bench': graphragBenchGrader,
  financebench: financebenchGrader,
  beam: beamGrader,
  healthbench: healthbenchGrader,
  task: taskGrader,
};

export function graderFor(item: Item): Grader {
  const grader = GRADERS[item.grader];
  if (grader) return grader;

  throw new InputError(
    `Item "${item.id}" needs the grader "${item.grader}", which this release does not have. Upgrade Assay.`,
  );
}
