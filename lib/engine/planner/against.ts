import { uniq, uniqBy } from 'es-toolkit';
import { git } from '../../base/git.js';
import { InputError, listOf } from '../../base/input-error.js';
import { resolveCommit } from '../../base/repository.js';
import { shortListOf } from '../../base/wording.js';
import { HOME } from '../../domain/setup.js';
import {
  describeDifference,
  differencesBetween,
  differingPaths,
  versionsIn,
  type Difference,
} from '../../runtime/setup/changes.js';
import type { ArmSetup } from '../../runtime/setup/given.js';
import type { Setup } from '../../runtime/setup/read.js';
import { BASE_ARM, CURRENT_ARM, type ResolvedArm } from './arms.js';
import type { Choice, Derivation } from './choice.js';
import { agentNames } from './groups.js';
import { canAffect, describedAgents, effectOf, isWithheld } from './setup/reach.js';
import { WORKING_TREE, type SetupArm } from './setup/reader.js';

export class SameSetup extends InputError {}

const namesIn = (differences: Difference[]) =>
  uniq(differences.flatMap(describeDifference).map(({ name }) => name));

/** For each component of one side that differs: the other side's version. */
function changedIn(
  differences: Difference[],
  own: keyof Difference,
  other: keyof Difference,
): ArmSetup['changed'] {
  return new Map(differences.flatMap((each) => (each[own] ? [[each[own], each[other]] as const] : [])));
}

function withheldWarnings(differences: Difference[], arm: ResolvedArm, agents: string[]): string[] {
  return differences.flatMap((difference) => {
    const without = agents.filter((agent) =>
      versionsIn(difference).some((version) => isWithheld(version, arm, agent)),
    );
    if (without.length === 0) return [];
    return `${namesIn([difference]).join()} has changed, and the arm "${arm.id}" does not give it to the agent. Measure it with --arms native.`;
  });
}

/** How to measure the set-up's last edit, which the user may have committed already. */
async function lastEditHint(root: string, { components, settingsPaths }: Setup): Promise<string> {
  const paths = [...components.flatMap(({ paths }) => paths), ...settingsPaths].filter(
    (path) => !path.startsWith(HOME),
  );
  if (paths.length === 0) return '';

  const parents = await git(root, ['--literal-pathspecs', 'log', '-1', '--format=%p', '--', ...paths]);
  const [parent] = parents.trim().split(' ');
  return parent ? ` To measure the last edit that was committed, give --against ${parent}.` : '';
}

/** Two arms made from `template` that differ only in their set-up: that of `revision`, and the working tree's. */
export async function armsAgainst(
  { project, loaded, options, reader }: Derivation,
  template: ResolvedArm,
  revision: string,
): Promise<Choice> {
  const before = await reader.read(
    await resolveCommit(project.root, revision, '--against'),
    template,
    WORKING_TREE,
  );
  const after = await reader.read(WORKING_TREE, template);
  const differences = await differencesBetween(before, after);
  const exact = await differingPaths(before, after);

  if (exact.length === 0) {
    throw new SameSetup(
      `--against: the working tree has the same instruction files, skills and agent settings as ${revision}, so there is nothing to compare. Edit one, or name another revision.${await lastEditHint(project.root, after)}`,
    );
  }

  const arm = (id: string, label: string, setup: ArmSetup): SetupArm => ({
    ...template,
    id,
    label,
    setup,
    instructions: true,
  });
  const base = arm(BASE_ARM, `The set-up of ${revision}`, {
    ...before,
    exact,
    changed: changedIn(differences, 'before', 'after'),
  });
  const current = arm(CURRENT_ARM, "The working tree's set-up", {
    ...after,
    exact,
    changed: changedIn(differences, 'after', 'before'),
  });

  const agents = describedAgents(project, template, options);
  const isLoaded = differences
    .flatMap(versionsIn)
    .some((version) => agents.some((agent) => canAffect(version, template, agent)));
  const isGiven = (await effectOf(project, base, loaded)) !== (await effectOf(project, current, loaded));

  const changed = shortListOf(differences.length > 0 ? namesIn(differences) : exact);
  const why = isLoaded
    ? `no item's agent would be given ${changed}`
    : `what differs (${changed}) is never loaded by ${listOf(agentNames(project, template, options))} in the arm "${template.id}"`;
  const reason = differences.length > 0 ? why : `only the layout of ${changed} differs`;

  return {
    arms: [base, current],
    reference: BASE_ARM,
    changes: uniqBy(differences.flatMap(describeDifference), ({ name, how }) => `${how} ${name}`),
    noEffect: isLoaded && isGiven ? undefined : `No change can affect the agent: ${reason}.`,
    warnings: withheldWarnings(differences, template, agents),
  };
}
