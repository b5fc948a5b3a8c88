import { deploymentsOf } from '../../runtime/backends/deployments.js';
import type { Borrowed } from '../../runtime/backends/pool.js';
import { grantedBy, serverNameOf, withDiscovered } from '../../runtime/backends/tool-names.js';
import type { GatewayOptions } from '../../runtime/gateway/contract.js';
import type { Cell } from './open-run.js';

/** The running backends of one attempt. */
export interface Servers {
  names: string[];
  /** The arm's grant, with every wildcard resolved. */
  tools: string[];
  serve: NonNullable<GatewayOptions['serveBackend']>;
  /** Describes the failure if a backend died or was unreachable during the attempt. */
  outage: () => string | undefined;
  close: () => Promise<void>;
}

/** Starts the arm's backends before the agent, so that no agent ever begins without its tools. */
export async function startServers(cell: Cell): Promise<Servers> {
  const instances = new Map<string, Borrowed>();
  // Failures to close a backend are ignored, so that the paid answer is not lost.
  const close = async () => {
    await Promise.allSettled([...instances.values()].map((instance) => instance.close()));
  };
  let { tools } = cell.arm;
  let outage: string | undefined;

  try {
    for (const deployment of deploymentsOf(cell, cell.arm, cell.item.subject)) {
      const name = serverNameOf(deployment.id, deployment.backend);
      if (grantedBy(tools, name).length === 0) continue;

      const instance = await cell.backends.borrow(deployment);
      instances.set(name, instance);
      tools = withDiscovered(
        tools,
        name,
        instance.tools.map((tool) => tool.name),
      );
    }
  } catch (error) {
    await close();
    throw error;
  }

  return {
    names: [...instances.keys()],
    tools,
    close,
    outage() {
      const dead = [...instances].find(([, instance]) => !instance.isUp())?.[0];
      return dead === undefined ? outage : `The server "${dead}" died during the attempt.`;
    },
    async serve(name, request, response) {
      const instance = instances.get(name);
      if (!instance) return void response.writeHead(404).end();

      const { serveGranted } = await import('../../runtime/backends/proxy.js');
      const onOutage = (reason: string) =>
        (outage ??= `The server "${name}" could not be reached: ${reason}`);
      await serveGranted({ instance, granted: grantedBy(tools, name), onOutage }, request, response);
    },
  };
}
