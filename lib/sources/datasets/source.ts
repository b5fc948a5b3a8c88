import { InputError, listOf } from '../../base/input-error.js';
import type { Source } from '../source.js';
import { datasetNamed, DATASETS } from './table.js';

export const datasetSource: Source = {
  traits: { measuresSystem: true },
  graders: Object.fromEntries(DATASETS.map(({ name, grader }) => [name, grader])),
  // With `--set`, `--data` holds the clones of SWE-bench's rows.
  detect: ({ dataset, mode, data, set }) => Boolean(dataset ?? mode ?? (set === undefined && data)),
  enlarge: (_info, limit) => ({ need: 'If the dataset has that many', options: { mode: 'full', limit } }),
  aggregate: (info) => DATASETS.find(({ name }) => name === info.name)?.aggregate,

  async load({ stateDir }, { dataset, mode = 'lite', data, commit }, progress = () => undefined) {
    if (dataset === undefined) {
      const names = listOf(DATASETS.map(({ name }) => name));
      throw new InputError(`--mode and --data need --dataset. The datasets are ${names}.`);
    }
    if (commit !== undefined) {
      throw new InputError(
        'A dataset run measures the working tree. Leave out --commit, and check that commit out.',
      );
    }

    const { loadDataset } = await import('./load.js');
    return loadDataset(datasetNamed(dataset), { mode, data, stateDir, env: process.env, progress });
  },
};
