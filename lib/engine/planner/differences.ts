import { groupBy, mapValues, pick, uniq } from 'es-toolkit';
import { canonicalJson, contentKey } from '../../base/hash.js';
import { isObject } from '../../base/json.js';
import { meaningOf, type Behaviour } from '../../domain/behaviour.js';
import type { Item } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import { sourceOf } from '../../sources/table.js';

const MOST_SHOWN = 8;
const LONGEST_VALUE = 60;
/** A hash means nothing to the reader, unless it is a commit's. */
const HASH = /[\da-f]{24}/;

const meaningsOf = (behaviours: Behaviour[] | undefined) =>
  behaviours && Object.fromEntries(behaviours.map((each) => [each.id, meaningOf(each)]));

function itemIdentity(item: Item): object {
  return {
    ...pick(item, [
      'prompt',
      'subject',
      'cls',
      'key',
      'packages',
      'minTimeoutMs',
      'maxTurns',
      'systemPrompt',
      'env',
      'mocks',
    ]),
    behaviours: meaningsOf(item.behaviours),
  };
}

/** One hash of all the indexes of each backend. */
function indexIdentities({ provenance }: Plan): Record<string, string> {
  const byBackend = groupBy(provenance?.indexes ?? [], ({ backend }) => backend);
  return mapValues(byBackend, (indexes) =>
    contentKey(uniq(indexes.map(({ snapshot, id }) => `${snapshot} ${id}`)).sort()),
  );
}

/** The parts of a plan that affect results. Providers' URLs, labels and warnings are left out. */
function identityOf(plan: Plan): object {
  return {
    commit: sourceOf(plan).traits.dependsOnCommit ? plan.commit : null,
    set: plan.source.name,
    item: Object.fromEntries(plan.items.map((item) => [item.id, itemIdentity(item)])),
    groups: plan.groups.map(({ arm, agent, model }) => `${arm} × ${agent} × ${model}`).sort(),
    arm: mapValues(plan.arms, ({ label, unreachable, setupHash, components, ...arm }) => arm),
    backend: plan.backends,
    index: indexIdentities(plan),
    agent: plan.agents,
    price: mapValues(plan.models, ({ price }) => price),
    behaviour: meaningsOf(plan.behaviours),
    reps: plan.reps,
    judge: plan.judge,
    baselineReps: plan.baselineReps,
    maxOutputTokens: plan.maxOutputTokens,
    isolation: plan.isolation,
    branch: plan.branch,
    noEffect: plan.noEffect,
    allowHosts: plan.allowHosts,
    login: plan.login,
    untilDecided: plan.untilDecided,
  };
}

function compare(before: unknown, after: unknown, path: string[]): string[] {
  const [was, now] = [canonicalJson(before), canonicalJson(after)];
  if (was === now) return [];

  if (isObject(before) && isObject(after)) {
    const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...keys].flatMap((key) => compare(before[key], after[key], [...path, key]));
  }

  const field = path.join(' › ');
  if (before === undefined) return [`${field} was added`];
  if (after === undefined) return [`${field} was removed`];

  const isReadable = (json: string) =>
    json.length <= LONGEST_VALUE && (field === 'commit' || !HASH.test(json));
  return [isReadable(was) && isReadable(now) ? `${field} was ${was} and is now ${now}` : `${field} changed`];
}

/** What stops `fresh` from being a resume of `stored`. */
export function planDifferences(stored: Plan, fresh: Plan): string[] {
  // A run of release 0.1.0 goes on with the branch that its cells have had.
  const branch = stored.branch === undefined ? undefined : fresh.branch;
  const differences = compare(identityOf(stored), identityOf({ ...fresh, branch }), []);
  if (differences.length <= MOST_SHOWN) return differences;
  return [...differences.slice(0, MOST_SHOWN), `… and ${differences.length - MOST_SHOWN} more`];
}
