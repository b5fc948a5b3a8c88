import { UNGRADED, type Grade } from '../../../domain/grading.js';
import type { Passage } from './citations.js';

const CUTOFFS = [1, 2, 4, 8, 16, 32, 64];
const SCORED_METRIC = 'recall@8';

/** A grade's note when its score rests on citations and there were none. */
export const NO_PASSAGES = 'No passage could be read from this answer.';

export type Metrics = Record<string, number>;

export interface PrecisionAndRecall {
  precision: number;
  recall: number;
}

export function ratio(part: number, whole: number): number {
  return whole === 0 ? 0 : part / whole;
}

export function f1({ precision, recall }: PrecisionAndRecall): number {
  return ratio(2 * precision * recall, precision + recall);
}

/** `precision@k` and `recall@k` of the first k passages, for each of LegalBench-RAG's k. */
export function atEachCutoff<P>(ranked: readonly P[], measure: (top: P[]) => PrecisionAndRecall): Metrics {
  return Object.fromEntries(
    CUTOFFS.flatMap((k) => {
      const { precision, recall } = measure(ranked.slice(0, k));
      return [
        [`precision@${k}`, precision],
        [`recall@${k}`, recall],
      ];
    }),
  );
}

/**
 * Precision and recall for evidence that is labelled by file. Precision is the share of passages that are in a gold
 * file, and recall is the share of gold files that some passage is in.
 */
export function fileMetrics(ranked: readonly Passage[], goldFiles: readonly string[]): Metrics {
  const gold = new Set(goldFiles);
  if (gold.size === 0) return {};

  return atEachCutoff(ranked, (top) => {
    const found = top.map(({ path }) => path).filter((path) => gold.has(path));
    return { precision: ratio(found.length, top.length), recall: new Set(found).size / gold.size };
  });
}

export function notesFor(passages: readonly unknown[]): Pick<Grade, 'notes'> {
  return passages.length === 0 ? { notes: [NO_PASSAGES] } : {};
}

/** The grade of a retrieval-only attempt. It has no score when the question has no labelled evidence. */
export function retrievalGrade(metrics: Metrics, passages: readonly unknown[]): Grade {
  const score = metrics[SCORED_METRIC];
  if (score === undefined) return { ...UNGRADED, grade_detail: 'no evidence is labelled for this question' };
  return {
    ...UNGRADED,
    score: Math.min(score, 1),
    grade_detail: SCORED_METRIC,
    metrics,
    ...notesFor(passages),
  };
}
