import { InputError, suggest } from '../../base/input-error.js';
import { beam } from './beam/dataset.js';
import type { Dataset } from './dataset.js';
import { financebench } from './financebench/dataset.js';
import { graphragBench } from './graphrag-bench/dataset.js';
import { healthbench } from './healthbench/dataset.js';
import { legalbenchRag } from './legalbench-rag/dataset.js';

export const DATASETS: Dataset[] = [legalbenchRag, graphragBench, financebench, beam, healthbench];

export function datasetNamed(name: string): Dataset {
  const dataset = DATASETS.find((entry) => entry.name === name);
  if (dataset) return dataset;

  const names = DATASETS.map((entry) => entry.name);
  throw new InputError(`There is no dataset "${name}". ${suggest(name, names, 'datasets')}`);
}
