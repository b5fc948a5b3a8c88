import { uniq } from 'es-toolkit';
import { InputError } from '../../base/input-error.js';
import { agentConfig, DEFAULT_AGENT } from '../../engine/planner/groups.js';
import { findAgent, installedClis, type InstalledAgent } from '../../runtime/agents/agents.js';
import { resolveNamed } from '../../runtime/models/named.js';
import { checkProvider, OWN_CALLS } from '../../runtime/models/probe/check.js';
import { withWrittenHeaders } from '../../runtime/models/providers/headers.js';
import { runnableAgent } from '../../sources/extensions/agents.js';
import type { Project } from '../../storage/project/project.js';
import { reportFound, unlessFault, type Report } from './finding.js';

/** Finds the agents that the configuration names. With none named it only lists the CLIs on `PATH`, and starts none. */
export async function checkAgents(project: Project, report: Report): Promise<InstalledAgent[]> {
  const { defaults, arms = {}, agents } = project.config;
  const names = uniq([
    ...[defaults, ...Object.values(arms)].flatMap((holder) => holder.agents ?? []),
    ...Object.keys(agents),
  ]);
  const found: InstalledAgent[] = [];

  if (names.length === 0) {
    const clis = installedClis(process.env);
    const onPath = clis.length > 0 ? `On PATH: ${clis.join(', ')}.` : 'No agent CLI is on PATH.';
    const message = `None is configured, so a run uses ${DEFAULT_AGENT}. ${onPath} "assay init" chooses one.`;
    report({ area: 'agents', level: clis.includes(DEFAULT_AGENT) ? 'ok' : 'warning', message });
  }

  for (const name of names) {
    await unlessFault('agents', report, async () => {
      const config = await runnableAgent(project, await agentConfig(project, name));
      const agent = await findAgent(config, project.root, process.env);
      reportFound('agents', report, [name, agent.version ?? []].flat().join(' '), agent.warnings);
      found.push(agent);
    });
  }
  return found;
}

/** Reaches the provider of each model that is named, as preflight does. It spends nothing. */
export async function checkProviders({ config }: Project, report: Report): Promise<void> {
  const named = await resolveNamed([], config, process.env);
  const env = withWrittenHeaders(config.providers, process.env);
  if (named.length === 0)
    report({
      area: 'providers',
      level: 'warning',
      message: 'No model is named. Run "assay init", or give --models to a run.',
    });

  for (const entry of named) {
    await unlessFault('providers', report, async () => {
      if ('problem' in entry) throw new InputError(`${entry.name}: ${entry.problem}`);
      const { model, warnings } = await checkProvider(entry.model, env, OWN_CALLS);
      reportFound(
        'providers',
        report,
        `${model.name}, ${model.provider ? `at ${model.provider.name}` : 'built in'}`,
        warnings,
      );
    });
  }
}
