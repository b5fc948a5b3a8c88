import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { contentKey } from '../lib/base/hash.js';
import { textsOf } from '../lib/base/json.js';
import { packagePath } from '../lib/base/package-paths.js';
import { variablesIn } from '../lib/base/variables.js';
import { TASK_QUEUE } from '../lib/domain/matrix.js';
import type { Plan } from '../lib/domain/plan.js';
import { isProviderVariable } from '../lib/runtime/models/resolve.js';
import type { Project } from '../lib/storage/project/project.js';
import { CAP_VARIABLES } from '../lib/storage/runs/cap.js';

const ALSO_READ =
  /^(PATH|HOME|(HTTPS?|NO)_PROXY|(TEMPORAL|DOCKER|CONTAINERS?|AWS|OTEL|HF|BENCH|CLAUDE|CODEX)_.*)$/i;

/** Changes with Assay's build, so that a stale worker is never reused. */
export function buildId(): string {
  return contentKey([packagePath(), readFileSync(packagePath('dist', 'build-id'), 'utf8')]);
}

/**
 * The task queue for runs that are started with these variables. It changes with the project and with any variable that
 * a worker reads, so a run is only ever served with its own keys. A plan adds those of its servers and tasks.
 */
export function ownQueue({ stateDir, config }: Project, plan?: Pick<Plan, 'arms' | 'options'>): string {
  const servers = Object.values(plan?.arms ?? {}).map((arm) => arm.servers);
  const named = new Set([
    ...variablesIn([config, servers]),
    ...textsOf(plan?.options.allowEnv),
    ...CAP_VARIABLES,
  ]);
  const isForProvider = isProviderVariable(config);
  const read = Object.entries(process.env).filter(
    ([name]) => named.has(name) || isForProvider(name) || ALSO_READ.test(name),
  );

  return `${TASK_QUEUE}.${contentKey([hostname(), stateDir, Object.fromEntries(read)]).slice(0, 12)}`;
}
