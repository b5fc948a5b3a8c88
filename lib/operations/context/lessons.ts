import { maxBy, uniq } from 'es-toolkit';
import { listOf } from '../../base/input-error.js';
import { groupBy } from '../../base/lists.js';
import { shortListOf, wholeNumber } from '../../base/wording.js';
import type { ResolvedArm } from '../../engine/planner/arms.js';
import { ANY_AGENT } from '../../runtime/agents/setups.js';
import type { Component } from '../../runtime/setup/component.js';
import type { ContextGroup } from './groups.js';

const readersOf = ({ loads }: Component) => Object.keys(loads).filter((agent) => agent !== ANY_AGENT);
const loadsIn = ({ components }: ContextGroup, name: string) =>
  components.some((each) => each.name === name && each.loads !== 'never');

function unreadLessons(groups: ContextGroup[], components: Component[]): string[] {
  const unread = components.filter(
    ({ name, kind }) =>
      kind !== 'file' && kind !== 'document' && !groups.some((group) => loadsIn(group, name)),
  );
  const byNobody = uniq(
    unread.filter((component) => readersOf(component).length === 0).map(({ name }) => name),
  );
  return byNobody.length > 0 ? [`No agent that Assay knows loads ${shortListOf(byNobody)}.`] : [];
}

/** Instructions that one agent always has, and another never. */
function missedLessons(groups: ContextGroup[], components: Component[]): string[] {
  const general = components.filter(
    ({ kind, loads }) => kind === 'instructions' && Object.values(loads).includes('always'),
  );

  const missedBy = (group: ContextGroup) =>
    general.filter(({ name }) => !loadsIn(group, name)).map(({ name }) => name);
  const alike = groupBy(
    groups.filter((group) => missedBy(group).length > 0),
    (group) => shortListOf(missedBy(group)),
  );

  return [...alike].map(([missed, own]) => {
    const canImport = own.some(
      (group) =>
        group.agent === 'claude' && missedBy(group).includes('AGENTS.md') && loadsIn(group, 'CLAUDE.md'),
    );
    const cure = canImport ? ' For claude, the line "@AGENTS.md" in CLAUDE.md would bring that in.' : '';
    return `${listOf(own.map(({ agent }) => agent))} never ${own.length > 1 ? 'load' : 'loads'} ${missed}.${cure}`;
  });
}

function undescribedLessons(groups: ContextGroup[]): string[] {
  return groups.flatMap(({ agent, components }) => {
    const names = components.filter((component) => component.name_only).map(({ name }) => name);
    return names.length > 0
      ? `${agent} tells the model only the name of ${shortListOf(names)}, and not when to use it.`
      : [];
  });
}

function cutLessons(groups: ContextGroup[]): string[] {
  return groups.flatMap(({ agent, components }) =>
    components
      .filter((component) => component.cut_short)
      .map(
        ({ name, tokens }) =>
          `${agent} sends only the first ${wholeNumber(tokens)} tokens of ${name}, so its end has no effect.`,
      ),
  );
}

function largestLesson(groups: ContextGroup[]): string[] {
  const largest = maxBy(
    groups.flatMap(({ components }) => components),
    ({ tokens }) => tokens,
  );
  if (!largest?.tokens) return [];

  const senders = groups.filter(({ components }) =>
    components.some(({ name, tokens }) => name === largest.name && tokens > largest.tokens * 0.9),
  );
  return [
    `The largest component is ${largest.name}: about ${wholeNumber(largest.tokens)} tokens in every call of ${listOf(senders.map(({ agent }) => agent))}.`,
  ];
}

/** What a user may not know about the set-up of the last arm. */
export function lessonsOf(all: ContextGroup[], arms: ResolvedArm[]): string[] {
  const arm = arms.findLast(({ instructions }) => instructions);
  const groups = all.filter((group) => group.arm === arm?.id);
  const components = arm?.setup?.components ?? [];
  if (groups.length === 0) return [];
  if (components.length === 0)
    return ['This repository has no set-up: no instruction file, skill, hook or server.'];

  return [
    ...unreadLessons(groups, components),
    ...missedLessons(groups, components),
    ...cutLessons(groups),
    ...undescribedLessons(groups),
    ...largestLesson(groups),
  ];
}
