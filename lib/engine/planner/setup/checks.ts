import { uniq } from 'es-toolkit';
import { describePlace, InputError } from '../../../base/input-error.js';
import { matchesHost } from '../../../base/network.js';
import type { RunOptions } from '../../../domain/run-options.js';
import type { ProjectServer } from '../../../domain/setup.js';
import { loadsFor } from '../../../runtime/setup/component.js';
import type { Project } from '../../../storage/project/project.js';
import { BASE_ARM, type ResolvedArm } from '../arms.js';
import { describedAgents } from './reach.js';

/** Is told that a component of an arm cannot be had. Planning goes on without it, to find every such fault at once. */
export type OnFault = (arm: ResolvedArm, component: string, fault: InputError) => void;

/** A run refuses a fault, unless only the old set-up of `--against` has it: the change may be what fixes it. */
export class SetupFaults {
  readonly warnings: string[] = [];
  private readonly refusals = new Set<string>();

  readonly add: OnFault = ({ id, setup }, name, { message }) => {
    const changed = [...(setup?.changed?.keys() ?? [])].map((component) => component.name);
    const isCured = id === BASE_ARM && [...changed, ...(setup?.exact ?? [])].includes(name);

    if (isCured) this.warnings.push(`The arm "${id}" runs without ${name}: ${message.split('\n')[0] ?? ''}`);
    else this.refusals.add(message);
  };

  refuseAny(): void {
    if (this.refusals.size > 0) throw new InputError([...this.refusals].join('\n'));
  }
}

/** Reports what is broken in an arm's set-up, and gives a warning for each thing that an agent would pass over. */
export function checkSetup(
  project: Project,
  arm: ResolvedArm,
  options: RunOptions,
  onFault: OnFault,
): string[] {
  const { setup, id } = arm;
  if (!setup || !arm.instructions) return [];

  const agents = describedAgents(project, arm, options);
  const concerns = (theirs: string[]) => theirs.some((agent) => agents.includes(agent));
  const where = setup.changed && id === BASE_ARM ? `In ${options.against ?? ''}: ` : '';
  const unreadable = setup.unreadable.filter((file) => concerns(file.agents));

  if (arm.native) {
    for (const { file, error } of unreadable) onFault(arm, file, error);
    for (const component of setup.components) {
      if (agents.every((agent) => loadsFor(component, agent) === 'never')) continue;

      const { name, fault, place, server } = component;
      const refusal = fault
        ? new InputError(`${name} cannot start: ${fault} Or leave it out with --skip ${name}.`, place)
        : server && consentFault(project, options, server);
      if (refusal) onFault(arm, name, refusal);
    }
  }

  return uniq([
    ...setup.problems
      // An ablation's whole arm has every problem that is the user's.
      .filter((problem) => concerns(problem.agents) && !arm.lacks)
      .map((problem) => `${where}${describePlace(problem)}  ${problem.message}`),
    ...(arm.native ? [] : unreadable.map(({ error }) => where + error.message)),
  ]);
}

/** Null when the server is a program, or the user has agreed that agents may reach it. */
export function consentFault(
  { config: { sandbox } }: Project,
  options: RunOptions,
  server: ProjectServer,
): InputError | null {
  const { name, component, place, spec, agents } = server;
  if (spec.url === undefined || agents === null) return null;

  const allowed = [...(options.allowServers ?? []), ...(sandbox.allowServers ?? [])];
  const url = URL.parse(spec.url);
  const isAllowedHost = url && sandbox.allowHosts?.some((pattern) => matchesHost(pattern, url));
  if (allowed.includes(name) || allowed.includes(component) || isAllowedHost) return null;

  return new InputError(
    `${place}  the server "${name}" is remote${url ? `, at ${url.host}` : ''}, and an agent could read and change what it holds. Agree with --allow-servers ${name}, or leave it out with --skip ${component}.`,
  );
}
