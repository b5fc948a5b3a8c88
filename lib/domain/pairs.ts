import type { Group, Plan } from './plan.js';

export interface GroupIdentity {
  arm: string;
  agent: string;
  model: string;
}

export interface NamedGroup extends GroupIdentity {
  /** The arm, followed by the agent and model when the run has more than one pairing of them. */
  name: string;
}

export interface Pair<Side> {
  a: Side;
  b: Side;
  /** `b` is the reference arm, on the agent and model of `a`. */
  headline: boolean;
}

export function groupKey({ arm, agent, model }: GroupIdentity): string {
  return JSON.stringify([arm, agent, model]);
}

export function groupOf({ groups }: Plan, identity: GroupIdentity): Group | undefined {
  return groups.find((group) => groupKey(group) === groupKey(identity));
}

export function sharesAgentAndModel(a: GroupIdentity, b: GroupIdentity): boolean {
  return a.agent === b.agent && a.model === b.model;
}

export function namedGroups({ groups }: Plan): NamedGroup[] {
  const isArmEnough = groups.every((group) => sharesAgentAndModel(group, groups[0] ?? group));

  return groups.map(({ arm, agent, model }) => {
    return { name: isArmEnough ? arm : `${arm}/${agent}/${model}`, arm, agent, model };
  });
}

/** Every pair of groups, those of the headline first. `b` is the reference arm, or else the earlier group. */
export function pairsOf<Side extends GroupIdentity>(groups: Side[], { reference, arms }: Plan): Pair<Side>[] {
  const pairs = groups.flatMap((later, index) =>
    groups.slice(0, index).map((earlier) => {
      const isSwapped = later.arm === reference && earlier.arm !== reference;
      const [a, b] = isSwapped ? [earlier, later] : [later, earlier];
      return { a, b, headline: b.arm === reference && sharesAgentAndModel(a, b) };
    }),
  );

  // An ablation compares arms only with the whole set-up. Other pairs would cost statistical power for nothing.
  if (Object.values(arms).some(({ lacks }) => lacks)) return pairs.filter(({ headline }) => headline);

  // With only one arm there is no reference arm to compare with, so the first group is the reference.
  if (groups.every(({ arm }) => arm === groups[0]?.arm)) {
    for (const pair of pairs) pair.headline = pair.b === groups[0];
  }
  return pairs.sort((first, second) => Number(second.headline) - Number(first.headline));
}
