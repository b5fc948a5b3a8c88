import { sha256 } from '../../base/hash.js';
import { groupBy, sortedBy } from '../../base/lists.js';
import type { DatasetQuestion } from './dataset.js';

const LITE_QUESTIONS = 10;

/** A reproducible sample: the `count` questions whose ids have the lowest SHA-256. */
export function sample(questions: readonly DatasetQuestion[], count: number): DatasetQuestion[] {
  return sortedBy(questions, ({ id }) => sha256(id)).slice(0, count);
}

/**
 * Takes one question from each class in turn. Within a class, unrestricted questions come first, then the order is by
 * the SHA-256 of the document and of the id. That keeps a document's questions together, so the corpus is small.
 */
export function selectLite(full: readonly DatasetQuestion[]): DatasetQuestion[] {
  const ordered = sortedBy(full, ({ restricted, document, id }) =>
    [Number(restricted), sha256(document), sha256(id)].join(),
  );
  const turns = [...groupBy(ordered, ({ cls }) => cls).values()].flatMap((questions) =>
    questions.map((question, turn) => ({ question, turn })),
  );

  const chosen = turns.sort((a, b) => a.turn - b.turn).slice(0, LITE_QUESTIONS);
  const kept = new Set(chosen.map(({ question }) => question));
  return full.filter((question) => kept.has(question));
}
