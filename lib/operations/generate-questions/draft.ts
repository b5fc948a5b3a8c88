import { roundRobin } from '../../base/lists.js';
import type { Structure } from './structure.js';

/** What a right answer is, in the terms of the grader that reads it. */
export interface DraftKey {
  type: 'value' | 'number' | 'text' | 'list' | 'chain';
  /** The members of a list or a chain, or the one answer of any other type. */
  truth: string[];
  /** Wrong answers of the same kind, from the same repository. */
  rivals: string[];
}

/** A question before it is checked, chosen and numbered. */
export interface Draft {
  prompt: string;
  key: DraftKey;
  evidence: string[];
  /** The names and phrases of the repository that the prompt quotes. */
  subjects: string[];
}

/** One way to derive questions from a repository. */
export interface QuestionType {
  cls: string;
  name: string;
  /** What the repository must have, for the message when it does not. */
  needs: string;
  /** The drafts, best first. They are generated lazily, since only some are used. */
  drafts(structure: Structure): Iterable<Draft>;
}

const MOST_RIVALS = 8;

export function keyWith(type: DraftKey['type'], truth: string[], candidates: string[] = []): DraftKey {
  const right = new Set(truth.map((entry) => entry.toLowerCase()));
  const rivals = [...new Set(candidates)].filter((rival) => !right.has(rival.toLowerCase()));
  return { type, truth, rivals: rivals.slice(0, MOST_RIVALS) };
}

/** The drafts of each file in turn. A file is not read until its turn comes. */
export function fileByFile(
  paths: readonly string[],
  draftsOf: (path: string) => Iterable<Draft>,
): Iterable<Draft> {
  const lists = function* () {
    for (const path of paths) yield draftsOf(path);
  };
  return roundRobin(lists());
}
