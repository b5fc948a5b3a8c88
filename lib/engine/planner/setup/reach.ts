/** Whether a part of the set-up can reach an arm's agents. */
import { uniq } from 'es-toolkit';
import { contentKey } from '../../../base/hash.js';
import type { LoadedItems, Subject } from '../../../domain/item.js';
import type { RunOptions } from '../../../domain/run-options.js';
import { ANY_AGENT, describedAs, DESCRIPTIONS } from '../../../runtime/agents/setups.js';
import { globMatcher } from '../../../runtime/sandbox/exclusions.js';
import { hashFiles } from '../../../runtime/sandbox/snapshot.js';
import type { SubjectFile } from '../../../runtime/sandbox/subject-files.js';
import { armFiles } from '../../../runtime/setup/arm-files.js';
import { digestsOf } from '../../../runtime/setup/changes.js';
import { loadsFor, type Component } from '../../../runtime/setup/component.js';
import { giveSetup } from '../../../runtime/setup/given.js';
import type { Project } from '../../../storage/project/project.js';
import type { ResolvedArm } from '../arms.js';
import { agentKindsOf } from '../groups.js';
import type { SetupArm } from './reader.js';

/** The keys of the descriptions of an arm's agents. */
export function describedAgents(project: Project, arm: ResolvedArm, options: RunOptions): string[] {
  return uniq(agentKindsOf(project, arm, options).map((kind) => describedAs(kind)));
}

/** Whether the agent would load the component in real use, and this arm keeps it from doing so. */
export function isWithheld(component: Component, arm: ResolvedArm, agent: string): boolean {
  const isNativeOnly = DESCRIPTIONS[agent]?.nativeOnly.includes(component.kind) ?? false;
  return !arm.native && isNativeOnly && loadsFor(component, agent) !== 'never';
}

export function canAffect(component: Component, arm: ResolvedArm, agent: string): boolean {
  const isInjected = [...component.paths, ...component.borrowed, component.place.file].some(
    globMatcher(arm.inject),
  );
  return (
    agent === ANY_AGENT ||
    isInjected ||
    (loadsFor(component, agent) !== 'never' && !isWithheld(component, arm, agent))
  );
}

/**
 * A hash of the set-up that an arm's agents really receive. A component may not change it, because a task's fixture
 * gets no nested set-up files, and an overlay can replace a file.
 */
export async function effectOf(
  project: Project,
  arm: SetupArm,
  { items, subjects }: LoadedItems,
): Promise<string> {
  const ofItems = items.map(({ subject }): Subject => subjects[subject] ?? { kind: 'commit', commit: '' });
  const oneOfEachKind = [...new Map(ofItems.map((subject) => [subject.kind, subject])).values()];
  const given = await giveSetup(arm.setup, false);

  const lists = await Promise.all(
    oneOfEachKind.map((subject) => armFiles(project, { ...arm, inject: undefined }, subject, [], given)),
  );
  const ofSetup = new Set<SubjectFile>(given.files);
  const digests = lists.map(({ files }) =>
    digestsOf(
      arm.setup.tree,
      files.filter((file) => ofSetup.has(file)).map(({ path }) => path),
    ),
  );

  return contentKey([await Promise.all(digests), hashFiles(given.home), arm.tools, arm.inject]);
}
