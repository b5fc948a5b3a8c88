import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { InputError } from '../../base/input-error.js';
import { allFinished } from '../../base/lists.js';
import { displayPath } from '../../base/text-file.js';
import { workspaceFromStorage } from '../../sources/tasks/check/workspace.js';
import { proveCheck } from '../../sources/tasks/proof.js';
import { keepProof } from '../../sources/tasks/prove-plan.js';
import type { TaskSet } from '../../sources/tasks/sets.js';
import { fieldError, readSpec, specName } from '../../sources/tasks/spec.js';
import { specFilesIn } from '../../sources/tasks/tiers.js';
import type { Project } from '../../storage/project/project.js';
import { error, warning, type Finding } from '../verify/finding.js';
import { Workbench } from './workbench.js';

export interface TaskVerification {
  schema_version: 1;
  set: string;
  file: string;
  tasks: number;
  findings: Finding[];
}

async function findingsOf(bench: Workbench, path: string): Promise<Finding[]> {
  const { item, key, subject } = await bench.load(path);
  if (!key.check) return [warning(`${displayPath(path)}  it has no check, so the judge alone scores it.`)];

  const place = await bench.placeOf(subject, item.packages);
  const proof = await proveCheck(key, key.check, {
    workspace: workspaceFromStorage(bench.project, place),
    seconds: key.seconds,
  });
  if ('flaw' in proof)
    throw fieldError(await readSpec(path), proof.flaw.field, `${proof.flaw.problem}. ${proof.flaw.advice}`);

  if (key.check.failToPass) await keepProof(bench.project, key, place, proof.tests);
  return key.check.report
    ? []
    : [warning(`${displayPath(path)}  it has no "check_report", so a check that runs no test would pass.`)];
}

/** Proves every task of a set anew, and gives each fault. */
export async function verifyTaskSet(
  project: Project,
  { name, folder }: TaskSet,
  onNote?: (message: string) => void,
): Promise<TaskVerification> {
  const bench = new Workbench(project, onNote);
  const paths = specFilesIn(folder);

  const limit = pLimit(availableParallelism());
  const findings = paths.map(async (path) => {
    const found = await limit(findingsOf, bench, path).catch((cause: unknown) => {
      if (!(cause instanceof InputError)) throw cause;
      return [error(cause.message)];
    });
    return found.map((finding) => ({ ...finding, item: specName(path) }));
  });
  return {
    schema_version: 1,
    set: name,
    file: displayPath(folder),
    tasks: paths.length,
    findings: (await allFinished(findings).finally(() => bench.close())).flat(),
  };
}
