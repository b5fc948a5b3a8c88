import { mapValues, sumBy, uniq } from 'es-toolkit';
import { known } from '../../base/lists.js';
import type { Observation } from '../../domain/row.js';
import { sumUsage } from '../../domain/usage.js';
import type { AgentResult } from './runner.js';

const COUNTS = ['wall_s', 'num_turns', 'model_calls', 'truncated_replies', 'lowered_limits'] as const;
const SETS = ['available_tools', 'tools_denied', 'components_seen'] as const;

function joinedByModel(first: Observation['usage_by_model'], second: Observation['usage_by_model']) {
  if (!first || !second) return first ?? second;

  return mapValues({ ...first, ...second }, (_share, model) => {
    const shares = [first[model], second[model]].filter((share) => share !== undefined);
    const usage = sumUsage(shares);
    const total = (field: 'calls' | 'cost_usd') => sumBy(known(shares), (share) => share[field]);
    return usage && { ...usage, calls: total('calls'), cost_usd: total('cost_usd') };
  });
}

function joinedObservation(first: Observation, second: Observation): Observation {
  const executed = known([first.tools_executed, second.tools_executed]);
  const joined = {
    ...second,
    usage: sumUsage([first.usage, second.usage]),
    usage_by_model: joinedByModel(first.usage_by_model, second.usage_by_model),
    tools_executed: executed.length > 0 ? executed.flat() : null,
    opening_tokens: first.opening_tokens,
  };

  for (const field of COUNTS) {
    const [before, after] = [first[field], second[field]];
    joined[field] = before === null || after === null ? null : before + after;
  }
  for (const field of SETS) {
    const lists = known([first[field], second[field]]);
    joined[field] = lists.length > 0 ? uniq(lists.flat()) : null;
  }
  return joined;
}

/** Two sessions of an agent as one attempt, which ends as the second does. */
export function joinResults(first: AgentResult, second: AgentResult): AgentResult {
  return {
    ...second,
    disturbance: first.disturbance ?? second.disturbance,
    observation: joinedObservation(first.observation, second.observation),
    transcript: [...first.transcript, ...second.transcript],
    raw: first.raw + second.raw,
  };
}
