import { componentVerdicts, type ComponentVerdict } from './ablation-verdicts.js';
import type { Refusal } from '../../domain/plan.js';
import type { Outcome } from '../../domain/outcome.js';
import type { RunData } from '../../storage/runs/run-store.js';
import { groupCells } from './cells.js';
import { comparePairs, type Comparison } from './comparisons.js';
import { datasetFigures, type DatasetFigures } from './aggregates.js';
import { findSuspectKeys, reviewJudge, type JudgeReview, type SuspectKey } from './grading-review.js';
import { describeGroups, type GroupReport } from './groups.js';
import { comparisonHeadline, loneHeadline, type Headline } from './headline.js';
import { metricsOf } from './metrics.js';
import { pairsOf } from '../../domain/pairs.js';
import { scorePredictions, type ScoredPrediction } from './predictions.js';
import { findRegressions, type Regression } from './regressions.js';
import { resultWarnings } from './result-warnings.js';
import { summariseRun, type RunSummary } from './run-summary.js';
import { setupWarnings } from './setup-warnings.js';

export interface Findings {
  run: RunSummary;
  refused: Refusal[];
  groups: GroupReport[];
  /** Only for a dataset whose authors do not take the plain mean. */
  dataset_figures: DatasetFigures | null;
  comparisons: Comparison[];
  components: ComponentVerdict[];
  regressions: Regression[];
  predictions: ScoredPrediction[];
  judge: JudgeReview | null;
  suspect_keys: SuspectKey[];
  /** Every failed or void cell. */
  unanswered: { cell: string; outcome: Outcome; error: string | null }[];
}

export interface Report extends Findings {
  schema_version: 1;
  headline: Headline;
  warnings: string[];
}

/** Everything that Assay says about a run. The same data always give the same report. */
export function buildReport(data: RunData): Report {
  const { plan } = data;
  const cells = groupCells(plan, data.rows);
  const rows = cells.flatMap((group) => group.cells);
  const metrics = metricsOf(rows);
  const pairs = pairsOf(cells, plan);
  const comparisons = comparePairs(plan, pairs, metrics);
  const groups = describeGroups(plan, cells, metrics);

  const findings: Findings = {
    run: summariseRun(data),
    refused: plan.refused,
    groups,
    dataset_figures: datasetFigures(plan, cells, metrics),
    comparisons,
    components: componentVerdicts(plan, groups, comparisons),
    regressions: findRegressions(plan, pairs),
    predictions: scorePredictions(plan, comparisons),
    judge: reviewJudge(plan, rows),
    suspect_keys: findSuspectKeys(plan, rows),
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
      comparisonHeadline(comparisons, findings.regressions, findings.components) ??
      loneHeadline(findings.groups),
    ...findings,
    warnings: [...new Set([...setupWarnings(plan, rows), ...resultWarnings(findings, cells)])],
  };
}
