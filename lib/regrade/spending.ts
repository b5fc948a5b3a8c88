import { DEFAULT_CAP_USD, requestedCap, setCap } from '../budget/cap.js';
import { resolveJudge } from '../models/resolve.js';
import type { Plan } from '../plan/plan.js';
import { InputError } from '../spec/input-error.js';
import type { Project } from '../spec/project.js';
import type { RunStore } from '../store/run-store.js';

/** The judge and models of a plan whose judge is the one configured today, or else the one that it had. */
export async function chooseJudge({ config }: Project, plan?: Plan): Promise<Pick<Plan, 'judge' | 'models'>> {
  // A model on the agent's own login has no key that the judge could use.
  const ownModels = plan && !plan.login ? Object.keys(plan.models) : [];
  const model = await resolveJudge(config, process.env, plan?.judge ? [plan.judge.model] : ownModels);
  if (!model) {
    throw new InputError(
      'There is no judge to ask. Set "judge.model" in the configuration, or EVAL_JUDGE_MODEL_ID.',
    );
  }

  return {
    judge: { model: model.name, samples: config.judge.samples ?? plan?.judge?.samples ?? 1 },
    models: { ...plan?.models, [model.name]: model },
  };
}

/** A run keeps its cap unless `budget` moves it. One of imported answers has none until it first spends. */
export async function ensureCap(project: Project, run: RunStore, budget: number | undefined): Promise<void> {
  await run.ledger.refresh();
  if (budget === undefined && run.ledger.cap !== null) return;

  await setCap(
    run,
    requestedCap(budget, process.env) ?? project.config.defaults.budgetUsd ?? DEFAULT_CAP_USD,
  );
}
