import type { WorkStep } from '../../domain/in-place.js';
import { isTask, type Item } from '../../domain/item.js';
import type { Model } from '../../domain/model.js';
import { groupOf } from '../../domain/pairs.js';
import { environmentOf, keyVariablesOf } from '../../domain/plan.js';
import type { Sandbox } from '../../domain/sandbox.js';
import { findAgent, type InstalledAgent } from '../../runtime/agents/agents.js';
import { AgentClock } from '../../runtime/agents/clock.js';
import { agentIn } from '../../runtime/agents/install/in-environment.js';
import { definitionOf } from '../../runtime/agents/kinds/table.js';
import type { AttemptSetup } from '../../runtime/agents/request.js';
import { runAgent, withOutcome, type AgentRequest, type AgentResult } from '../../runtime/agents/runner.js';
import { CallWatch } from '../../runtime/agents/watch/calls.js';
import { systemVariables } from '../../runtime/backends/deployment.js';
import type { Gateway, GatewayOptions } from '../../runtime/gateway/contract.js';
import { openSandbox } from '../../runtime/sandbox/sandbox.js';
import { watchWork } from '../../runtime/sandbox/work/workplace-patch.js';
import { runnableAgent } from '../../sources/extensions/agents.js';
import { graderFor } from '../../sources/table.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { componentsOf } from './behaviours.js';
import { earlyEnd } from './early-end.js';
import { hostsOf, workplaceOf } from './in-place/workplace.js';
import { runSteps, type StepsJob, type Work } from './in-place/steps.js';
import type { AgentContext } from './open-run.js';
import { liveServersOf, ServerFault, Servers, type OnServerFault } from './servers.js';
import { workspaceOptions } from './workspace.js';

/** One start of an agent, for a cell or for preflight. */
export interface AgentStart extends Pick<AgentRequest, 'prompt' | 'earlier'> {
  produces: Item['produces'];
  model: Model | null;
  openGateway(options: Partial<GatewayOptions>): Promise<Gateway>;
  /** The prompt is the item's, so the item's own settings apply. */
  isForItem?: boolean;
  /** Where to keep the workspace, for a job whose patch is taken. */
  keepAt?: string;
  onWorkDone?: StepsJob['onDone'];
  onServerFault?: OnServerFault;
  onServersUp?: () => void;
}

export interface StartedAgent extends AgentResult, Partial<Pick<Work, 'checks' | 'notes' | 'spareImages'>> {
  /** Given only by a workplace, which has no folder to keep. */
  patch?: Buffer;
  /** The folder that holds the kept workspace. The caller removes it. */
  folder: string | null;
  /** Set when a server died or could not be reached. */
  outage: string | undefined;
}

export async function installedAgent({ agent, storage, root }: AgentContext): Promise<InstalledAgent> {
  const { version, ...planned } = agent;
  const config = await runnableAgent(storage, planned);
  return findAgent({ ...config, env: { ...systemVariables(config), ...config.env } }, root, process.env);
}

interface Conditions extends Pick<AttemptSetup, 'home' | 'snapshot'> {
  needsGateway: boolean;
  /** Set for one step of work that is checked in place. */
  step?: WorkStep;
}

const failAttempt: OnServerFault = (_server, { message }) => {
  throw new ServerFault(message);
};

/** An agent with its servers, and with a watch on its model calls if its arm has a set-up or its output lacks steps. */
export class Session {
  readonly watch: CallWatch | undefined;
  readonly servers: Servers;

  constructor(private readonly context: AgentContext) {
    const components = componentsOf(context) ?? (context.arm.native && []);
    const isWatched = components ?? definitionOf(context.agent.kind).complete;
    this.watch = isWatched && new CallWatch(components);
    this.servers = new Servers(context, this.watch);
  }

  /** Opens a sandbox, starts the servers that share its workspace, and runs the agent. The caller closes `servers`. */
  async run(installed: InstalledAgent, start: AgentStart): Promise<StartedAgent> {
    const { context, servers } = this;
    const { plan, arm, storage, root } = context;
    const { allowHosts } = plan;
    const agent = await agentIn(environmentOf(plan, context.subject), installed, storage);
    const hasLive = liveServersOf(context).length > 0;
    const isWorkplace = workplaceOf(context) !== undefined;
    const needsGateway =
      start.model !== null || isWorkplace || hasLive || servers.names.length > 0 || allowHosts.length > 0;

    const options = await workspaceOptions(context, {
      keepChanges: start.produces === 'patch' || start.keepAt !== undefined || hasLive,
      mounts: agent.mounts,
      network: needsGateway ? 'gateway' : 'none',
    });
    const sandbox = await openSandbox(options);
    let folder: string | null = null;

    try {
      const home = arm.native?.home ? await treeFolder(storage, arm.native.home) : null;
      const keyVariables = keyVariablesOf(plan);
      const serverContext = { storage, root, agent: sandbox, options, home, allowHosts, keyVariables };
      await servers.startLive(serverContext, start.onServerFault ?? failAttempt);
      start.onServersUp?.();

      const result = await this.work(agent, sandbox, start, {
        home,
        snapshot: options.snapshot,
        needsGateway,
      });
      const outage = servers.outage();
      // A server could still be writing to the workspace.
      if (hasLive) await servers.close();

      if (start.keepAt !== undefined && !isWorkplace) folder = await sandbox.keep(start.keepAt);
      return { ...result, folder, outage };
    } finally {
      if (hasLive) await servers.close();
      // A failure to remove the workspace is ignored, so that the paid answer is not lost.
      if (folder === null) await sandbox.dispose().catch(() => undefined);
    }
  }

  private async work(
    agent: InstalledAgent,
    sandbox: Sandbox,
    start: AgentStart,
    conditions: Conditions,
  ): Promise<Omit<StartedAgent, 'folder' | 'outage'>> {
    const { context, servers, watch } = this;
    if (!start.isForItem) return this.converse(agent, sandbox, start, conditions);

    const grader = graderFor(context.item);
    const appliesSolution = agent.definition.appliesSolution === true;
    if (grader.inPlace) {
      const converse = (step: WorkStep) => {
        watch?.forgetConversations();
        const ofStep = { ...start, prompt: context.subject.preamble + step.prompt };
        return servers.withItemServers(sandbox, step.servers, () =>
          this.converse(agent, sandbox, ofStep, { ...conditions, step }),
        );
      };
      const grading = await grader.inPlace();
      return runSteps({ context, sandbox, grading, appliesSolution, converse, onDone: start.onWorkDone });
    }

    const tree = (id: string) => treeFolder(context.storage, id);
    await grader.prepare?.(context.item, sandbox, tree);
    const takePatch = workplaceOf(context) && (await watchWork(sandbox));
    if (appliesSolution && start.produces === 'patch') await grader.solve?.(context.item, sandbox, tree);

    const result = await this.converse(agent, sandbox, start, conditions);
    const taken = await takePatch?.();
    if (!taken || 'patch' in taken) return { ...result, ...taken };
    return result.outcome === 'ok' ? withOutcome(result, 'no_result', taken.fault) : result;
  }

  private async converse(
    agent: InstalledAgent,
    sandbox: Sandbox,
    start: AgentStart,
    { needsGateway, step, ...folders }: Conditions,
  ): Promise<AgentResult> {
    const { context, servers, watch } = this;
    const { plan, arm, signal } = context;
    const { login, maxOutputTokens } = plan;
    const { model, prompt, earlier } = start;
    const hosts = hostsOf(context, step?.agentHosts);
    const timeoutMs = step?.timeoutMs ?? Math.max(arm.timeoutMs, context.item.minTimeoutMs ?? 0);
    const group = groupOf(plan, context.identity);
    const running = [...servers.running.values()];
    const clock = new AgentClock();
    const item = start.isForItem ? context.item : undefined;

    const gateway = needsGateway
      ? await start.openGateway({
          socketPath: sandbox.socketPath,
          login,
          ...hosts,
          serveBackend: servers.serve,
          offTheClock: (wait) => clock.offTheClock(wait),
          onCall: watch?.onCall,
          isOver: item && earlyEnd(context),
        })
      : null;

    const result = await runAgent({
      agent,
      model,
      sandbox,
      gateway,
      watch,
      clock,
      signal,
      login,
      ...hosts,
      workplace: workplaceOf(context),
      maxOutputTokens,
      prompt,
      produces: isTask(start) ? 'patch' : 'answer',
      earlier,
      systemPrompt: item?.systemPrompt,
      variables: item?.env,
      arm: { ...arm, tools: servers.tools, timeoutMs },
      servers: servers.names,
      setup: arm.native && {
        ...folders,
        servers: running.filter(({ isOwn }) => isOwn).map(({ component }) => component),
        otherModels: group?.otherModels ?? {},
        // Mocks and images differ from item to item, and preflight saw only the first's.
        tools: context.item.mocks || workplaceOf(context) ? undefined : group?.tools,
      },
      toolchain: environmentOf(plan, context.subject)?.mounts,
      env: process.env,
    });

    const remote = running.filter(({ isRemote, instance }) => isRemote && instance).map(({ name }) => name);
    return { ...result, observation: { ...result.observation, remote_servers: arm.servers ? remote : null } };
  }
}
