import { InputError } from '../../base/input-error.js';
import type { Source } from '../source.js';
import { findHarborTasks } from './find.js';
import { harborGrader } from './grader.js';

export const harborSource: Source = {
  traits: { gatesOnVerdictsOnly: true },
  graders: { harbor: harborGrader },
  detect: ({ set }, project) => findHarborTasks(project, set) !== undefined,

  async load(project, options) {
    const found = findHarborTasks(project, options.set);
    if (!found) throw new InputError(`There is no Harbor task in "${options.set ?? ''}".`);
    return (await import('./load.js')).loadHarborTasks(project, found, options);
  },
};
