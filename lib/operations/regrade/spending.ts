import { InputError } from '../../base/input-error.js';
import type { Plan } from '../../domain/plan.js';
import { chooseJudgeModel, NO_RUN } from '../../engine/planner/judge-choice.js';
import { withKnownServer } from '../../runtime/models/probe/check.js';
import { withWrittenHeaders } from '../../runtime/models/providers/headers.js';
import type { Project } from '../../storage/project/project.js';
import { DEFAULT_CAP_USD, requestedCap, setCap } from '../../storage/runs/cap.js';
import type { RunStore } from '../../storage/runs/run-store.js';

/**
 * The judge and models of a plan whose judge is the one configured today, or else the one that it had.
 * It is on the user's login when `login` asks for that, or when it was before.
 */
export async function chooseJudge(
  project: Project,
  plan?: Plan,
  login = plan?.judge ? plan.judge.agent !== undefined : (plan?.login ?? false),
): Promise<Pick<Plan, 'judge' | 'models' | 'configFile'>> {
  const { config } = project;
  const fallbacks = plan?.judge ? [plan.judge.model] : Object.keys(plan?.models ?? {});
  const chosen = await chooseJudgeModel(project, plan ?? NO_RUN, fallbacks, login);
  if (!chosen) {
    throw new InputError(
      'There is no judge to ask. Set "judge.model" in the configuration, or EVAL_JUDGE_MODEL_ID.',
    );
  }

  const { agent } = chosen;
  const env = withWrittenHeaders(config.providers, process.env);
  const model = agent ? chosen.model : await withKnownServer(chosen.model, env);
  return {
    judge: { model: model.name, samples: config.judge.samples ?? plan?.judge?.samples ?? 1, agent },
    models: { ...plan?.models, [model.name]: model },
    configFile: project.configFiles[0],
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
