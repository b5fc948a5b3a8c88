import { InputError, listOf } from '../../base/input-error.js';
import { treeObstacle } from '../../results/records/filing.js';
import { uploadObstacle } from '../../results/records/upload.js';
import type { Loader } from '../loaders.js';
import { datasetDetailsOf } from './details.js';
import { loadDataset } from './load.js';
import { datasetNamed, DATASETS } from './table.js';

export const datasetLoader: Loader = {
  flags: ['dataset', 'mode', 'data'],

  load({ stateDir }, { dataset, mode = 'lite', data, commit }, progress = () => undefined) {
    if (dataset === undefined) {
      const names = listOf(DATASETS.map(({ name }) => name));
      throw new InputError(`--mode and --data need --dataset. The datasets are ${names}.`);
    }
    if (commit !== undefined) {
      throw new InputError(
        'A dataset run measures the working tree. Leave out --commit, and check that commit out.',
      );
    }
    return loadDataset(datasetNamed(dataset), { mode, data, stateDir, env: process.env, progress });
  },

  /** What will keep the record from being filed is best known before the money is spent. */
  prove(_project, plan) {
    const isFull = datasetDetailsOf(plan.source)?.mode === 'full';
    const obstacles = [treeObstacle(plan), isFull ? uploadObstacle(process.env) : null];
    const warnings = obstacles.flatMap((obstacle) =>
      obstacle ? `This run's record cannot be filed as things stood at its start: ${obstacle}.` : [],
    );
    return Promise.resolve({ ...plan, warnings: [...plan.warnings, ...warnings] });
  },
};
