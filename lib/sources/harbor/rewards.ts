import { mean, uniq } from 'es-toolkit';
import * as z from 'zod';
import { parseJson } from '../../base/json.js';
import type { HarborKey } from './key.js';

export type Rewards = Record<string, number>;

const jsonSchema = z.record(z.string(), z.union([z.number(), z.boolean().transform(Number)]));
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

const shown = (text: string) => (text.trim() === '' ? 'nothing' : JSON.stringify(text.trim().slice(0, 80)));

function parseRewards(json: string | undefined, text: string | undefined): Rewards {
  if (json !== undefined) {
    const rewards = jsonSchema.safeParse(parseJson(json)).data ?? {};
    if (Object.keys(rewards).length > 0) return rewards;
    throw new Error(`reward.json must be a flat object of numbers, and holds ${shown(json)}.`);
  }
  if (text === undefined)
    throw new Error('The verifier wrote neither reward.txt nor reward.json in /logs/verifier.');

  if (DECIMAL.test(text.trim()) && Number.isFinite(Number(text))) return { reward: Number(text) };
  throw new Error(`reward.txt must be one number, and holds ${shown(text)}.`);
}

/** What the verifier's files hold. The JSON wins, as in Harbor. It throws unless they give a score from 0 to 1. */
export function readRewards(json: string | undefined, text: string | undefined): Rewards {
  const rewards = parseRewards(json, text);
  const scored = Object.entries(rewards).filter(([key]) => key === 'reward' || !('reward' in rewards));
  const [key, value] = scored.find(([, each]) => each < 0 || each > 1) ?? [];
  if (key === undefined) return rewards;
  throw new Error(
    `"${key}" is ${String(value)}, and a score lies from 0 to 1. Have the verifier write one as "reward".`,
  );
}

/** The key `reward`, or else the mean of all keys. */
export function scoreOf(rewards: Rewards): number {
  return rewards.reward ?? mean(Object.values(rewards));
}

export function fallsShort(rewards: Rewards, least: Rewards): boolean {
  return Object.entries(least).some(([key, value]) => (rewards[key] ?? -Infinity) < value);
}

/** The rewards of the steps that were taken, as one. A step that was skipped does not count as 0. */
export function combined(steps: Rewards[], strategy: HarborKey['strategy']): Rewards {
  if (strategy === 'final') return steps.at(-1) ?? {};

  const keys = uniq(steps.flatMap((rewards) => Object.keys(rewards)));
  return Object.fromEntries(keys.map((key) => [key, mean(steps.map((rewards) => rewards[key] ?? 0))]));
}
