import { InputError } from '../../base/input-error.js';
import { known } from '../../base/lists.js';
import { toUsd } from '../../domain/money.js';
import { environmentOf } from '../../domain/plan.js';
import type { SandboxOptions } from '../../domain/sandbox.js';
import { CapReached } from '../../domain/spending-account.js';
import { totalsOf } from '../../results/records/usage.js';
import type { Deployment } from '../../runtime/backends/deployment.js';
import { deploymentsOf } from '../../runtime/backends/deployments.js';
import { ensureIndex, indexId } from '../../runtime/backends/indexes.js';
import { saveIngest } from '../../runtime/backends/ingests.js';
import { environmentOptions, treesOf } from '../../runtime/environment/options.js';
import { sdkVariables } from '../../runtime/gateway/sdk-variables.js';
import { isolationOf } from '../../runtime/sandbox/isolations.js';
import { corpusBytes } from '../../sources/datasets/details.js';
import { findTree, isTreeHere, treeFolder } from '../../storage/runs/trees.js';
import { gatewayFor } from './gateway.js';
import type { Cell, AgentContext } from './open-run.js';

/** The options of a sandbox over the cell's snapshot, from which the repository and the key are out of sight. */
export async function workspaceOptions(
  context: Pick<AgentContext, 'plan' | 'storage' | 'subject' | 'root' | 'arm' | 'item'>,
  options: Partial<SandboxOptions>,
): Promise<SandboxOptions> {
  const { plan, storage, subject, root, arm } = context;
  const isRootMounted = options.mounts?.includes(root) ?? false;

  return {
    isolation: isolationOf(plan),
    snapshot: subject.snapshot === null ? null : await treeFolder(storage, subject.snapshot),
    branch: arm.instructions ? plan.branch : undefined,
    ...(await environmentOptions(storage, environmentOf(plan, subject), context.item.packages)),
    network: 'none',
    hide: [...plan.hidden, storage.stateDir, ...(isRootMounted ? [] : [root])],
    ...options,
  };
}

/** Builds an index whose build calls a model, through the gateway and under the cap. */
async function ingest(cell: Cell, deployment: Deployment, model: string): Promise<void> {
  const gateway = await gatewayFor(cell, model, { spender: { attempt: 0, purpose: 'ingest' } });
  const address = { url: gateway.baseUrl(gateway.port ?? 0), token: gateway.token };
  const env = { ASSAY_MODEL: model, ...sdkVariables(address, ['anthropic', 'openai']) };

  try {
    await ensureIndex(deployment, { env, signal: AbortSignal.any([cell.signal, gateway.faulted]) });
  } catch (error) {
    const fault = gateway.fault();
    if (!fault) throw error;
    throw fault.kind === 'cap'
      ? new CapReached(fault.message)
      : new InputError(`backend "${deployment.id}": ${fault.message}`);
  } finally {
    await gateway.close();
  }

  const usage = totalsOf(gateway.calls.map(({ usage, cost }) => ({ usage, costUsd: toUsd(cost ?? 0) })));
  const bytes = corpusBytes(cell.plan.source, cell.item.subject);
  if (usage.llm_calls === 0) return;
  await saveIngest(cell.storage.store, indexId(deployment), { backend: deployment.id, model, bytes, usage });
}

/** Stores an ingest's failure, so that other cells do not pay to repeat it. A resume tries it again. */
async function ingestOnce(cell: Cell, deployment: Deployment, model: string): Promise<void> {
  const { run } = cell;
  const key = run.key(`shared/${indexId(deployment)}.failed-${Date.parse((await run.state()).at)}`);
  const failure = await run.store.get(key);
  if (failure) throw new InputError(failure.toString('utf8'));

  await ingest(cell, deployment, model).catch(async (error: unknown) => {
    if (error instanceof InputError) await run.store.create(key, error.message);
    throw error;
  });
}

async function prepareIndex(cell: Cell, deployment: Deployment): Promise<void> {
  const id = indexId(deployment);
  const { model } = deployment.backend;
  const build = async () => {
    if (model) await ingestOnce(cell, deployment, model);
    else await ensureIndex(deployment, { signal: cell.signal });
  };

  await cell.claims.once(cell.run.key(`shared/${id}`), () => findTree(cell.storage, id), build, cell.signal);
}

function workspaceTrees({ plan, subject, arm }: Cell): string[] {
  const environment = environmentOf(plan, subject);
  const ofSetup = known([arm.native?.home, ...(arm.servers ?? []).map((server) => server.package)]);
  return [subject.snapshot ?? [], environment ? treesOf(environment) : [], ofSetup].flat();
}

/** Whether this machine has the cell's snapshot, dependencies and indexes, so that there is nothing to fetch or build. */
export function hasSubject(cell: Cell): boolean {
  const indexed = deploymentsOf(cell, cell.arm, cell.item.subject).filter(({ backend }) => backend.build);
  const trees = [...workspaceTrees(cell), ...indexed.map(indexId)];
  return trees.every((id) => isTreeHere(cell.storage, id));
}

/** Makes sure that the cell's snapshot and indexes are in the store. After the first cell this is a look-up. */
export async function prepareSubject(cell: Cell): Promise<string | null> {
  for (const id of workspaceTrees(cell)) await treeFolder(cell.storage, id);

  for (const deployment of deploymentsOf(cell, cell.arm, cell.item.subject)) {
    if (deployment.backend.build) await prepareIndex(cell, deployment);
  }
  return cell.subject.snapshot;
}
