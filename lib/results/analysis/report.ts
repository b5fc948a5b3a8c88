import { pairsOf } from '../../domain/pairs.js';
import type { RunData } from '../../storage/runs/run-store.js';
import { componentVerdicts } from './ablation-verdicts.js';
import { datasetFigures } from './aggregates.js';
import { behaviourWarnings } from './behaviour-warnings.js';
import { findCauses } from './causes/causes.js';
import { groupCells } from './cells.js';
import { comparePairs } from './comparisons.js';
import { decide } from './decision/decisions.js';
import { limitsOf, type Limits } from './decision/limits.js';
import { largerRun } from './decision/next-step.js';
import type { Findings } from './findings.js';
import { findMarkedAnswers, findSuspectKeys, gradingWarnings, reviewJudge } from './grading-review.js';
import { describeGroups } from './groups.js';
import {
  comparisonHeadline,
  headlineOfEmptyRun,
  headlineWithoutComparison,
  triggerHeadline,
  type Headline,
} from './headline.js';
import { behaviourMetrics, metricsOf } from './metrics.js';
import { missingScores } from './missing-scores.js';
import { scorePredictions } from './predictions.js';
import { findRegressions } from './regressions.js';
import { resultWarnings } from './result-warnings.js';
import { retryWarnings } from './retry-warnings.js';
import { ruleReports } from './rules.js';
import { summariseRun } from './run-summary.js';
import { reachWarnings, setupReach } from './setup-reach.js';
import { setupWarnings } from './setup-warnings.js';
import { scoredPart, triggerReports } from './triggers.js';

export interface Report extends Findings {
  schema_version: 1;
  headline: Headline;
  warnings: string[];
}

/** Everything that Assay says about a run. The same data always give the same report. `given` replace the run's own limits. */
export function buildReport(whole: RunData, given: Limits = {}): Report {
  const data = scoredPart(whole);
  const { plan } = data;
  const cells = groupCells(plan, data.rows);
  const rows = cells.flatMap((group) => group.cells);
  const metrics = metricsOf(rows);
  const pairs = pairsOf(cells, plan);
  const comparisons = comparePairs(plan, pairs, metrics);
  const groups = describeGroups(plan, cells, [...metrics, ...behaviourMetrics(plan)]);

  const run = summariseRun(whole);
  const regressions = findRegressions(plan, pairs);
  const limits = limitsOf(plan, given);
  const hasOnlyTriggers = plan.items.every(({ trigger }) => trigger);

  const findings: Findings = {
    decisions: decide({
      plan,
      pairs,
      comparisons,
      regressions,
      limits,
      runs: [run],
      larger: (items) => largerRun(plan, run, limits, items),
    }),
    causes: hasOnlyTriggers ? [] : findCauses(pairs, plan),
    run,
    refused: plan.refused,
    groups,
    dataset_figures: datasetFigures(plan, cells, metrics),
    comparisons,
    components: componentVerdicts(plan, groups, comparisons, cells),
    rules: ruleReports(plan, cells, comparisons),
    triggers: triggerReports(whole),
    setup: setupReach(plan, cells),
    regressions,
    predictions: scorePredictions(plan, comparisons),
    judge: reviewJudge(plan, rows),
    to_review: findMarkedAnswers(rows),
    suspect_keys: findSuspectKeys(plan, rows),
    missing_scores: missingScores(data, cells),
    unanswered: rows
      .filter(({ outcome }) => outcome !== 'ok')
      .map(({ cell, outcome, error, contamination }) => ({
        cell,
        outcome,
        error: error ?? contamination ?? null,
      })),
  };

  return {
    schema_version: 1,
    headline:
      headlineOfEmptyRun(plan.noEffect) ??
      (hasOnlyTriggers ? triggerHeadline(findings) : null) ??
      comparisonHeadline(findings) ??
      headlineWithoutComparison(findings),
    ...findings,
    warnings: [
      ...new Set([
        ...setupWarnings(plan, rows),
        ...behaviourWarnings(plan, rows),
        ...reachWarnings(findings.setup),
        ...retryWarnings(plan, pairs, groups, comparisons),
        ...resultWarnings(plan, findings, cells),
        ...gradingWarnings(plan, cells),
      ]),
    ],
  };
}
