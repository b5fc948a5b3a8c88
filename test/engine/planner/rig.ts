import { join } from 'node:path';
import type { Plan } from '../../../lib/domain/plan.js';
import type { RunOptions } from '../../../lib/domain/run-options.js';
import { planRun } from '../../../lib/engine/planner/planner.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { sampleFiles, shellAgent } from '../../support/samples.js';
import { git, scratchRepository, type Files } from '../../support/scratch.js';

export const base = {
  defaults: { agents: ['script'] },
  agents: { script: shellAgent('true') },
  arms: { grep: {} },
};
export const repository = (config: object = {}, files: Files = {}) =>
  scratchRepository({ ...sampleFiles(3, { ...base, ...config }), ...files });
export const plan = async (repo: string, options: RunOptions = {}) =>
  (await planRun(await openProject({ repo }), options)).plan;

export function snapshotOf(repo: string, { arms }: Plan, arm = 'grep'): string {
  return join(repo, '.assay/trees', arms[arm]?.subjects.repository?.snapshot ?? 'none');
}

export const filesOf = (...args: Parameters<typeof snapshotOf>) =>
  git(snapshotOf(...args), 'ls-files').split('\n');
