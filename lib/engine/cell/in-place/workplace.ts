import type { OpenWorkplace } from '../../../domain/in-place.js';
import { environmentOf } from '../../../domain/plan.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import { addressFrom, proxyVariables } from '../../../runtime/gateway/address.js';
import { FREE_ACCOUNT, openGateway } from '../../../runtime/gateway/gateway.js';
import { treeFolder } from '../../../storage/runs/trees.js';
import type { AgentContext } from '../open-run.js';

/** What it takes to check an item's work. No agent is needed. */
export type CheckContext = Pick<
  AgentContext,
  'plan' | 'storage' | 'root' | 'item' | 'arm' | 'subject' | 'signal'
>;

export function workplaceOf({ plan, subject }: Pick<AgentContext, 'plan' | 'subject'>) {
  return environmentOf(plan, subject)?.image?.workplace;
}

/** The hosts that the gateway carries. On the open network it carries none, or it would refuse the others. */
export function hostsOf(context: Pick<AgentContext, 'plan' | 'subject'>, ofTask: string[] = []) {
  const workplace = workplaceOf(context);
  if (workplace?.hasOpenNetwork) return { allowHosts: [], taskHosts: [] };
  return { allowHosts: context.plan.allowHosts, taskHosts: workplace && ofTask };
}

/** Runs `use` while the sandbox can reach `hosts`, and no model. */
export async function withWorkplace<T>(
  context: CheckContext,
  sandbox: Sandbox,
  hosts: string[],
  use: (workplace: OpenWorkplace) => Promise<T>,
): Promise<T> {
  const { allowHosts, taskHosts = [] } = hostsOf(context, hosts);
  const proxy = { models: [], maxOutputTokens: 0, account: FREE_ACCOUNT, env: process.env };
  const gateway =
    allowHosts.length + taskHosts.length > 0
      ? await openGateway({ ...proxy, allowHosts, taskHosts, socketPath: sandbox.socketPath })
      : null;

  try {
    return await use({
      sandbox,
      imageUser: workplaceOf(context)?.imageUser,
      env: proxyVariables(gateway && addressFrom(sandbox, gateway), allowHosts, taskHosts),
      tree: (id) => treeFolder(context.storage, id),
      signal: context.signal,
    });
  } finally {
    await gateway?.close();
  }
}
