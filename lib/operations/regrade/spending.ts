import { InputError } from '../../base/input-error.js';
import type { Plan } from '../../domain/plan.js';
import { chooseJudgeModel, NO_RUN } from '../../engine/planner/judge-choice.js';
import { withKnownServer } from '../../runtime/models/probe/check.js';
import { withWrittenHeaders } from '../../runtime/models/providers/headers.js';
import type { Project } from '../../storage/project/project.js';
import { DEFAULT_CAP_USD, requestedCap, setCap } from '../../storage/runs/cap.js';
import type { RunStore } from '../../storage/runs/run-store.js';

/**
 * The plan's fields for a regrade's judge: the one configured now, or else the one that the plan had. It uses the
 * user's login when `login` is true, which by default follows the plan.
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

/** Sets the cap when `budget` is given or the run has none, as is the case for imported answers until they spend. */
export async function ensureCap(project: Project, run: RunStore, budget: number | undefined): Promise<void> {
  await run.ledger.refresh();
  if (budget === undefined && run.ledger.cap !== null) return;

  await setCap(
    run,
    requestedCap(budget, process.env) ?? project.config.defaults.budgetUsd ?? DEFAULT_CAP_USD,
  );
}
