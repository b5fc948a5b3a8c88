import { InputError } from '../../base/input-error.js';
import type { AgentConfig, Config } from '../../domain/config.js';
import { NO_MODEL, OFFLINE_MODEL, type Model } from '../../domain/model.js';
import { APIS } from './apis/table.js';
import { resolveJudge, resolveModel } from './resolve.js';

/** A model that the user has named, or why it cannot be called. */
export type ModelResolution = { name: string } & (Callable | { problem: string });

/** `agent` is the CLI that a model on the user's login is called through. */
export interface Callable {
  model: Model;
  agent?: AgentConfig;
}

function namesIn({ defaults, arms = {}, backends, models, judge }: Config, env: NodeJS.ProcessEnv): string[] {
  const names = [
    ...[defaults, ...Object.values(arms)].flatMap((holder) => [holder.model, ...(holder.models ?? [])]),
    ...Object.values(backends).map((backend) => backend.model),
    ...Object.keys(models),
    env.LLM_MODEL_ID,
    judge.model || env.EVAL_JUDGE_MODEL_ID,
  ];
  return names.flatMap((name) => name || []);
}

/** Resolves the given models, or else all that the configuration and the environment name. */
export function resolveNamed(
  given: string[],
  config: Config,
  env: NodeJS.ProcessEnv,
  onLogin?: (name: string) => Promise<Callable | null>,
): Promise<ModelResolution[]> {
  const names = new Set(given.length > 0 ? given : namesIn(config, env));
  names.delete(NO_MODEL);

  async function resolveOne(name: string): Promise<ModelResolution> {
    // The offline model cannot judge, and `resolveJudge` would give another model in its place.
    const isJudge = name !== OFFLINE_MODEL && name === (config.judge.model || env.EVAL_JUDGE_MODEL_ID);
    try {
      const subscribed = await onLogin?.(name);
      if (subscribed) return { name, ...subscribed };

      const judge = isJudge ? await resolveJudge(config, env, []) : null;
      return { name, model: judge ?? (await resolveModel(name, config, env, { apis: APIS })) };
    } catch (error) {
      if (error instanceof InputError) return { name, problem: error.message };
      throw error;
    }
  }
  return Promise.all([...names].map(resolveOne));
}
