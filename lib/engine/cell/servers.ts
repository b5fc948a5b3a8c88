import type { IncomingMessage, ServerResponse } from 'node:http';
import { InputError, messageOf } from '../../base/input-error.js';
import type { WorkStep } from '../../domain/in-place.js';
import type { Sandbox } from '../../domain/sandbox.js';
import type { ProjectServer } from '../../domain/setup.js';
import { definitionOf } from '../../runtime/agents/kinds/table.js';
import { describedAs, ANY_AGENT } from '../../runtime/agents/setups.js';
import type { CallWatch } from '../../runtime/agents/watch/calls.js';
import { deploymentsOf } from '../../runtime/backends/deployments.js';
import type { Instance } from '../../runtime/backends/instance.js';
import type { ServerContext } from '../../runtime/backends/live/instance.js';
import {
  EVERY_TOOL,
  grantedBy,
  offeredName,
  serverNameOf,
  toolName,
  withDiscovered,
} from '../../runtime/backends/tool-names.js';
import { piecesOf } from '../../runtime/setup/marks.js';
import type { AgentContext } from './open-run.js';

/** A server that did not start. */
export class ServerFault extends InputError {}

export interface RunningServer {
  name: string;
  component: string;
  /** Null for one that is left out. */
  instance: Instance | null;
  /** The agent connects to it through the set-up's own entry, and gets all that it offers. */
  isOwn: boolean;
  isRemote: boolean;
}

/** Decides what a server that cannot be had means. It throws unless the attempt goes on without it. */
export type OnServerFault = (server: ProjectServer, fault: InputError) => void;

/** The arm's servers that this context's agent uses, beside the backends that run on the host. */
export function liveServersOf({ arm, agent }: Pick<AgentContext, 'arm' | 'agent'>): ProjectServer[] {
  return (arm.servers ?? []).filter(({ name, agents }) =>
    agents ? agents.includes(describedAs(agent.kind)) : grantedBy(arm.tools, name).length > 0,
  );
}

/** The route at the gateway of a server that the agent is given as a backend. */
const routeOf = (name: string) => name.replace(/[^\w-]/g, '_');

/** How a server shows in a request: by its tools' names in each agent's spelling, their descriptions and its instructions. */
function marksOf(name: string, { client, tools }: Instance): string[] {
  const names = tools.flatMap((tool) => ['__', '_', '-'].map((joint) => name + joint + tool.name));
  const texts = [client.getInstructions(), ...tools.map(({ description }) => description)];
  return [
    `mcp__${name}`,
    ...names.slice(0, 30),
    ...piecesOf(texts.join('\n'))
      .filter(({ length }) => length > 30)
      .slice(0, 10),
  ];
}

/** The servers of one attempt. They start before the agent, so that no agent ever begins without its tools. */
export class Servers {
  /** By their routes at the gateway. */
  readonly running = new Map<string, RunningServer>();
  /** The arm's grant, with every wildcard resolved, and with the tools of the set-up's servers. */
  tools: string[];
  private unreached: string | undefined;

  constructor(
    private readonly context: AgentContext,
    private readonly watch: CallWatch | undefined,
  ) {
    this.tools = context.arm.tools;
  }

  /** The servers whose addresses the agent is given. */
  get names(): string[] {
    return [...this.running.values()].filter(({ isOwn }) => !isOwn).map(({ name }) => name);
  }

  async startBackends(): Promise<void> {
    const { context } = this;

    for (const deployment of deploymentsOf(context, context.arm, context.item.subject)) {
      const name = serverNameOf(deployment.id, deployment.backend);
      if (grantedBy(this.tools, name).length === 0) continue;

      const instance = await context.backends.borrow(deployment);
      this.add(name, { name, component: `mcp:${name}`, instance, isOwn: false, isRemote: false });
    }
  }

  async startLive(serverContext: ServerContext, onFault: OnServerFault): Promise<void> {
    const servers = liveServersOf(this.context);
    if (servers.length === 0) return;

    const { openLiveInstance } = await import('../../runtime/backends/live/instance.js');
    const opened = await Promise.allSettled(
      servers.map(async (server) => {
        if (!server.isMocked) return openLiveInstance(server, serverContext);
        const { openMockInstance } = await import('../../runtime/backends/mock-instance.js');
        return openMockInstance(server.name, this.context.item.mocks?.[server.name]);
      }),
    );

    const faults = servers.flatMap((server, index) => {
      const { id, name, component, agents, spec } = server;
      const result = opened[index];
      const instance = result?.status === 'fulfilled' ? result.value : null;
      const isOwn = agents !== null && describedAs(this.context.agent.kind) !== ANY_AGENT;
      const route = isOwn ? id : routeOf(name);
      const givenName = isOwn ? name : route;

      if (agents && instance) this.tools = [...this.tools, toolName(givenName, EVERY_TOOL)];
      this.add(route, { name: givenName, component, instance, isOwn, isRemote: spec.url !== undefined });
      return result?.status === 'rejected' ? { server, error: result.reason as unknown } : [];
    });

    for (const { server, error } of faults) {
      if (!(error instanceof InputError)) throw error;
      onFault(server, error);
    }
  }

  /** Runs `use` with some servers of the item's own, which the agent is given as it is a backend. */
  async withItemServers<T>(
    sandbox: Sandbox,
    servers: WorkStep['servers'],
    use: () => Promise<T>,
  ): Promise<T> {
    if (servers.length === 0) return use();

    const { openItemInstance } = await import('../../runtime/backends/live/instance.js');
    const started: string[] = [];
    try {
      for (const { name, argv } of servers) {
        const route = routeOf(name);
        if (this.running.has(route))
          throw new ServerFault(`Both the task and the arm have a server "${name}". Rename one.`);
        const instance = await openItemInstance(sandbox, name, { argv }).catch((error: unknown) => {
          throw new ServerFault(messageOf(error));
        });

        started.push(route);
        this.tools = [...this.tools, toolName(route, EVERY_TOOL)];
        this.add(route, { name: route, component: `task:${route}`, instance, isOwn: false, isRemote: false });
      }
      return await use();
    } finally {
      for (const route of started) {
        await this.running.get(route)?.instance?.close();
        this.running.delete(route);
      }
    }
  }

  readonly serve = async (
    route: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> => {
    const { name = route, component = '', instance = null, isOwn = true } = this.running.get(route) ?? {};
    const { serveGranted } = await import('../../runtime/backends/proxy.js');

    const granted = isOwn ? null : grantedBy(this.tools, name);
    // A program of the user's own calls tools by the names that the server gives them.
    const isRenamed = granted !== null && definitionOf(this.context.agent.kind).dialect !== null;

    const grant = {
      instance,
      granted,
      offeredAs: (tool: string) => (isRenamed ? offeredName(name, tool, granted) : tool),
      onListed: () => instance && this.watch?.listed.add(component),
      onOutage: (reason: string) =>
        (this.unreached ??= `The server "${name}" could not be reached: ${reason}`),
    };
    await serveGranted(grant, request, response);
  };

  /** Describes the failure if a server died or was unreachable during the attempt. */
  outage(): string | undefined {
    const dead = [...this.running.values()].find(({ instance }) => instance && !instance.isUp());
    return dead ? `The server "${dead.name}" died during the attempt.` : this.unreached;
  }

  /** Failures are ignored, so that the paid answer is not lost. */
  async close(): Promise<void> {
    const running = [...this.running.values()];
    this.running.clear();
    await Promise.allSettled(running.map(async ({ instance }) => instance?.close()));
  }

  private add(route: string, server: RunningServer): void {
    const { name, component, instance } = server;
    this.running.set(route, server);
    if (!instance) return;

    this.tools = withDiscovered(
      this.tools,
      name,
      instance.tools.map((tool) => tool.name),
    );
    this.watch?.components.addMarks(component, marksOf(name, instance));
  }
}
