import { uniq } from 'es-toolkit';
import { listOf } from '../../base/input-error.js';
import { groupBy, known } from '../../base/lists.js';
import { counted, shortListOf } from '../../base/wording.js';
import { isDryRun, NO_MODEL } from '../../domain/model.js';
import type { Plan } from '../../domain/plan.js';
import type { Row } from '../../domain/row.js';
import { isSameModel, isServedAs } from '../../runtime/models/names.js';
import { isolationCaveats } from '../../runtime/sandbox/isolations.js';
import { NO_PASSAGES } from '../../sources/datasets/grading/retrieval.js';
import { sourceOf } from '../../sources/table.js';
import { isVoid } from './cells.js';

const OFFLINE_WARNING =
  'The model "offline" is a keyword policy, not a language model: these figures show only that the pipeline works. For a real one, set its key and run "assay init" again, or name it with --models.';

function modelWarnings(plan: Plan, rows: Row[]): string[] {
  const warnings = isDryRun(plan.groups) ? [OFFLINE_WARNING] : [];

  for (const [model, own] of groupBy(rows, (row) => row.model)) {
    const others = known(own.map((row) => row.model_served)).filter(
      (served) => !isServedAs(served, plan.models[model] ?? { name: model }),
    );
    if (others.length === 0 || model === NO_MODEL) continue;
    warnings.push(
      `The provider served ${shortListOf(uniq(others))} in place of ${model}, in ${counted(others.length, 'cell')}.`,
    );
  }
  return warnings;
}

function judgeWarnings({ judge, groups, models }: Plan, rows: Row[]): string[] {
  const judged = rows.filter((row) => row.judge_score !== null || row.judge_verdicts !== undefined);
  if (!judge || judged.length === 0) return [];

  const warnings: string[] = [];
  const otherModels = known(judged.map((row) => row.judge_model_served)).filter(
    (name) => !isServedAs(name, models[judge.model] ?? { name: judge.model }),
  );
  if (groups.some(({ model }) => isSameModel(model, judge.model))) {
    warnings.push(
      `${judge.model} grades its own answers, and may favour them. Set "judge" to another model.`,
    );
  }
  if (otherModels.length > 0) {
    warnings.push(
      `The provider served ${shortListOf(uniq(otherModels))} in place of the judge ${judge.model}, in ${counted(otherModels.length, 'cell')}. Scores from different judges are not comparable.`,
    );
  }
  return warnings;
}

function isolationWarnings(plan: Plan, rows: Row[]): string[] {
  const used = new Set([plan.isolation, ...rows.map((row) => row.isolation)]);
  const { answeredElsewhere } = sourceOf(plan).traits;
  const ran = answeredElsewhere ? [] : rows.filter((row) => !isVoid(row));
  const unwatched = ran.filter((row) => row.path_audit === 'unavailable').length;
  const unaudited = ran.filter((row) => row.tool_audit === 'unavailable' && row.model !== NO_MODEL).length;

  return known([
    ...isolationCaveats(used),
    unwatched > 0
      ? `The paths that the agent touched could not be audited in ${counted(unwatched, 'cell')}.`
      : null,
    unaudited > 0
      ? `The tools could not be audited in ${counted(unaudited, 'cell')}. Unavailable is not clean.`
      : null,
    plan.login
      ? 'The agent ran on its own login: dollars are notional, at list prices, and the gateway could not hold the cap.'
      : null,
    answeredElsewhere
      ? 'These answers were made elsewhere: Assay did not check their tools, isolation, tokens or cost.'
      : null,
  ]);
}

function agentWarnings({ groups }: Plan): string[] {
  return [...groupBy(groups, ({ agent }) => agent)].flatMap(([agent, own]) => {
    const departures = uniq(own.flatMap((group) => group.departures));
    const kept = uniq(own.flatMap((group) => group.unremovable));
    const isUngated = own.some(
      ({ enforcement }) => enforcement !== null && enforcement.builtins !== 'enforced',
    );

    return known([
      departures.length > 0 ? `${agent} departs from its defaults. ${departures.join(' ')}` : null,
      kept.length > 0
        ? `${agent} keeps tools beyond the grant, which cannot be removed: ${listOf(kept)}.`
        : null,
      isUngated
        ? `The built-in tools of ${agent} are not enforced, so it may have more than an arm grants.`
        : null,
    ]);
  });
}

function unreachableWarnings({ arms }: Plan): string[] {
  return Object.entries(arms)
    .filter(([, { unreachable }]) => unreachable.length > 0)
    .map(([arm, { unreachable }]) => {
      return `${arm} cannot reach the evidence of ${shortListOf(unreachable)}, so a loss there says nothing of how well it searches.`;
    });
}

/**
 * Warns when no answer of an arm and agent had a readable citation. Citations in a format that Assay cannot read get
 * the same score as a search that found nothing.
 */
function citationWarnings(rows: Row[]): string[] {
  const scored = rows.filter(({ outcome, score }) => outcome === 'ok' && score !== null);

  return [...groupBy(scored, ({ arm, agent }) => `${arm} with ${agent}`)]
    .filter(([, own]) => own.every(({ notes }) => notes?.includes(NO_PASSAGES)))
    .map(
      ([name]) =>
        `No answer of ${name} held a citation that Assay can read, so its 0 may be a matter of format. Cite as <cite path="…" chars="0-500"/>, or as JSON with "path" and "span".`,
    );
}

/** Warnings about how the answers were produced: the models, isolation, judge, source and agents. */
export function setupWarnings(plan: Plan, rows: Row[]): string[] {
  return [
    ...modelWarnings(plan, rows),
    ...isolationWarnings(plan, rows),
    ...judgeWarnings(plan, rows),
    ...plan.source.caveats,
    ...plan.warnings,
    ...unreachableWarnings(plan),
    ...citationWarnings(rows),
    ...agentWarnings(plan),
  ];
}
