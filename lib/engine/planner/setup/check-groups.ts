import pLimit from 'p-limit';
import { suggest } from '../../../base/input-error.js';
import { allFinished } from '../../../base/lists.js';
import { groupKey } from '../../../domain/pairs.js';
import type { Group, Plan } from '../../../domain/plan.js';
import { definitionOf } from '../../../runtime/agents/kinds/table.js';
import { EVERY_TOOL, grantedBy, withDiscovered } from '../../../runtime/backends/tool-names.js';
import type { Probe } from '../../cell/first-request.js';
import type { RunningServer } from '../../cell/servers.js';
import { Trials, type TrialSettings } from './trials.js';

const AT_A_TIME = 2;

/** Checks the grant of a server against its real tools, and puts them in place of a wildcard. */
function discover(
  { project }: TrialSettings,
  { arms }: Trials,
  id: string,
  { name, instance }: RunningServer,
): void {
  const arm = arms[id];
  if (!arm || !instance) return;

  const real = instance.tools.map((tool) => tool.name);
  const lacking = grantedBy(arm.tools, name).find((tool) => tool !== EVERY_TOOL && !real.includes(tool));
  if (lacking !== undefined)
    throw project.errorAt(
      ['arms', id],
      `the server "${name}" has no tool "${lacking}".\n${suggest(lacking, real, 'tools')}`,
    );
  arms[id] = { ...arm, tools: withDiscovered(arm.tools, name, real) };
}

/**
 * Tries each group that is native or has live servers. It gives the plan with the tools that its cells must be given,
 * and what each group's agent was sent, by `groupKey`.
 */
export async function checkGroups(
  settings: TrialSettings,
): Promise<{ plan: Plan; probes: Map<string, Probe> }> {
  const { plan } = settings;
  const trials = await Trials.prepare(settings);
  const warnings = [...plan.warnings];
  const probes = new Map<string, Probe>();
  const limit = pLimit(AT_A_TIME);

  async function check(group: Group): Promise<Group> {
    const { native, servers = [], backends = [] } = trials.arms[group.arm] ?? {};
    const isNative =
      native !== undefined && definitionOf(plan.agents[group.agent]?.kind ?? '').native !== undefined;
    if (!isNative && servers.length === 0) return group;

    const probe = await trials.start(group, isNative ? group.model : null);
    probes.set(groupKey(group), probe);
    for (const server of probe.servers.filter(({ isOwn }) => !isOwn))
      discover(settings, trials, group.arm, server);
    if (isNative && !probe.request)
      warnings.push(`${group.agent} called no model in preflight, so its tools are not checked.`);

    const isWhole = backends.every((id) => !plan.backends[id]?.model);
    return { ...group, tools: isWhole ? probe.tools : undefined };
  }

  const groups = await allFinished(plan.groups.map((group) => limit(() => check(group))));
  return { plan: { ...plan, groups, arms: trials.arms, warnings }, probes };
}
