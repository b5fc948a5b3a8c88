import type { Source } from '../source.js';
import { questionGrader } from './grader.js';
import { optionalFactWarnings } from './item-warnings.js';
import { loadSet } from './load.js';
import { reloadKeys } from './reload-keys.js';

export const questionSource: Source = {
  traits: { dependsOnCommit: true },
  graders: { question: questionGrader },
  detect: ({ set }) => Boolean(set),
  load: (project, { set }) => loadSet(project, set),
  warnings: optionalFactWarnings,
  reloadKeys,
};

/** Questions whose answers come from a file. `assay grade` chooses it, and no option of a run does. */
export const importedAnswerSource: Source = {
  ...questionSource,
  traits: { answeredElsewhere: true },
  detect: () => false,

  async load(project, { set }) {
    const loaded = await loadSet(project, set);
    return { ...loaded, source: { ...loaded.source, kind: 'answers' } };
  },
};
