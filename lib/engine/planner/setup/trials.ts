/** Preflight starts each arm's servers and each native agent once, at no cost, as a cell will. */
import { InputError } from '../../../base/input-error.js';
import { OFFLINE_MODEL } from '../../../domain/model.js';
import type { Group, Plan, PlannedArm } from '../../../domain/plan.js';
import type { RunOptions } from '../../../domain/run-options.js';
import type { ProjectServer } from '../../../domain/setup.js';
import { BackendPool } from '../../../runtime/backends/pool.js';
import { probeAgent, type Probe } from '../../cell/first-request.js';
import type { AgentContext } from '../../cell/open-run.js';
import { liveServersOf } from '../../cell/servers.js';
import type { ResolvedArm } from '../arms.js';
import { consentFault, type OnFault } from './checks.js';
import { withPackage, type PackageRequest } from './server-packages.js';

export interface TrialSettings extends PackageRequest {
  arms: ResolvedArm[];
  options: RunOptions;
  onFault: OnFault;
}

export class Trials {
  /** The plan's arms, with their servers' packages, and without the servers that cannot be had. */
  readonly arms: Plan['arms'];

  private constructor(private readonly settings: TrialSettings) {
    this.arms = { ...settings.plan.arms };
  }

  /** Checks the consent for each server that a group uses, and fetches its package. */
  static async prepare(settings: TrialSettings): Promise<Trials> {
    const { project, plan, options } = settings;
    const trials = new Trials(settings);

    for (const [id, arm] of Object.entries(plan.arms).filter(([, { servers }]) => servers)) {
      const agents = plan.groups.flatMap((group) => (group.arm === id && plan.agents[group.agent]) || []);
      const used = new Set(agents.flatMap((agent) => liveServersOf({ arm, agent })));
      const servers: ProjectServer[] = [];

      for (const server of used) {
        try {
          const refusal = consentFault(project, options, server);
          if (refusal) throw refusal;
          servers.push(await withPackage(settings, arm, server));
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          trials.leaveOut(id, server, error);
        }
      }
      trials.arms[id] = { ...arm, servers };
    }
    return trials;
  }

  /** Starts a group's servers, and its agent too if `model` names the model to pose as. */
  async start(group: Group, model: string | null): Promise<Probe> {
    const backends = new BackendPool();
    const context = this.stageOf(group, backends);

    try {
      const planned =
        model === null ? null : (context.plan.models[model] ?? context.plan.models[OFFLINE_MODEL]);
      const posedAs = planned && model ? { ...planned, name: model } : null;
      return await probeAgent(context, posedAs, (server, fault) => this.leaveOut(group.arm, server, fault));
    } finally {
      await backends.stopIdle();
    }
  }

  private stageOf(group: Group, backends: BackendPool): AgentContext {
    const { project, plan } = this.settings;
    const [item] = plan.items;
    const arm: PlannedArm | undefined = this.arms[group.arm];
    const [agent, subject] = [plan.agents[group.agent], item && arm?.subjects[item.subject]];
    if (!item || !arm || !agent || !subject)
      throw new Error(`The plan lacks a part of the group ${group.arm}/${group.agent}.`);

    // An index that a model builds does not exist before the run.
    const ready = { ...arm, backends: arm.backends.filter((id) => !plan.backends[id]?.model) };
    const identity = { ...group, item: item.id, rep: 1 };
    const { signal } = new AbortController();
    return {
      plan,
      storage: project,
      root: project.root,
      backends,
      identity,
      item,
      arm: ready,
      subject,
      agent,
      signal,
    };
  }

  private leaveOut(id: string, server: ProjectServer, fault: InputError): void {
    const [resolved, arm] = [this.settings.arms.find((each) => each.id === id), this.arms[id]];
    if (!resolved || !arm) throw fault;

    this.settings.onFault(resolved, server.component, fault);
    this.arms[id] = { ...arm, servers: arm.servers?.filter((each) => each.id !== server.id) };
  }
}
