import { retrievesOnly } from '../agents/agents.js';
import { graderFor } from '../grading/graders.js';
import { apiSchema } from '../models/model.js';
import { checkProvider } from '../models/probe.js';
import { resolveJudge, resolveModel } from '../models/resolve.js';
import { InputError } from '../spec/input-error.js';
import type { Project } from '../spec/project.js';
import type { RunOptions } from './options.js';
import type { Plan } from './plan.js';

type Parts = Pick<Plan, 'items' | 'agents' | 'models' | 'backends'>;

async function judgeFor(project: Project, { items, agents, models }: Parts, options: RunOptions) {
  const isRetrieval = Object.values(agents).every(retrievesOnly);
  const judged = items.filter((item) => graderFor(item).judging(item, isRetrieval) !== 'never');
  const isWanted = options.judge !== false && judged.length > 0;

  // A model on the agent's own login has no key that the judge could use.
  const candidates = options.login ? [] : Object.keys(models);
  const model = isWanted ? await resolveJudge(project.config, process.env, candidates) : null;

  const needy = judged.find((item) => graderFor(item).judging(item, isRetrieval) === 'required');
  if (model || !needy) return model;

  const fix = options.judge === false ? 'Leave out --no-judge' : 'Set "judge.model" in the configuration';
  throw new InputError(
    `Only a judge can score "${needy.id}", and this run has none. ${fix}, or choose other items with --only.`,
  );
}

/** Adds the models of the judge and of ingest to those of the agents, and checks that each provider is there. */
export async function planModels(
  project: Project,
  parts: Parts,
  options: RunOptions,
): Promise<Pick<Plan, 'models' | 'judge'>> {
  const models = { ...parts.models };
  const judge = await judgeFor(project, parts, options);
  if (judge) models[judge.name] ??= judge;

  for (const { model } of Object.values(parts.backends)) {
    if (model)
      models[model] ??= await resolveModel(model, project.config, process.env, { apis: apiSchema.options });
  }

  const keyed = Object.values(models).filter(({ name }) => !(options.login && name in parts.models));
  await Promise.all(keyed.map((model) => checkProvider(model, process.env)));

  return { models, judge: judge && { model: judge.name, samples: project.config.judge.samples ?? 1 } };
}
