import type { WorkSite } from '../../../domain/in-place.js';
import { environmentOf } from '../../../domain/plan.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import { addressFrom, proxyVariables } from '../../../runtime/gateway/address.js';
import { FREE_ACCOUNT, openGateway } from '../../../runtime/gateway/gateway.js';
import { treeFolder } from '../../../storage/runs/trees.js';
import type { Stage } from '../open-run.js';

/** What it takes to check an item's work. No agent is needed. */
export type CheckStage = Pick<Stage, 'plan' | 'storage' | 'root' | 'item' | 'arm' | 'subject' | 'signal'>;

export function workplaceOf({ plan, subject }: Pick<Stage, 'plan' | 'subject'>) {
  return environmentOf(plan, subject)?.image?.workplace;
}

/** The hosts that the gateway carries. On the open network it carries none, or it would refuse the others. */
export function hostsOf(stage: Pick<Stage, 'plan' | 'subject'>, ofTask: string[] = []) {
  const workplace = workplaceOf(stage);
  if (workplace?.hasOpenNetwork) return { allowHosts: [], taskHosts: [] };
  return { allowHosts: stage.plan.allowHosts, taskHosts: workplace && ofTask };
}

/** Runs `use` while the sandbox can reach `hosts`, and no model. */
export async function withSite<T>(
  stage: CheckStage,
  sandbox: Sandbox,
  hosts: string[],
  use: (site: WorkSite) => Promise<T>,
): Promise<T> {
  const { allowHosts, taskHosts = [] } = hostsOf(stage, hosts);
  const proxy = { models: [], maxOutputTokens: 0, account: FREE_ACCOUNT, env: process.env };
  const gateway =
    allowHosts.length + taskHosts.length > 0
      ? await openGateway({ ...proxy, allowHosts, taskHosts, socketPath: sandbox.socketPath })
      : null;

  try {
    return await use({
      sandbox,
      imageUser: workplaceOf(stage)?.imageUser,
      env: proxyVariables(gateway && addressFrom(sandbox, gateway), allowHosts, taskHosts),
      tree: (id) => treeFolder(stage.storage, id),
      signal: stage.signal,
    });
  } finally {
    await gateway?.close();
  }
}
