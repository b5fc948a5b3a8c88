import type { Fact, Matcher } from '../../sources/matching/question-key.js';
import type { Question } from '../../sources/questions/set-schema.js';
import type { Structure } from './structure.js';

/** A question before it is chosen and numbered. */
export interface Draft extends Pick<Question, 'prompt' | 'checklist' | 'grader'> {
  evidence: string[];
  /** An answer that the key must accept. */
  answer: string;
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

/** One required fact for each text. */
export function factsFor(texts: readonly string[], match: (text: string) => Matcher): Fact[] {
  return texts.map((text, index) => ({ id: `f${index + 1}`, desc: `gives ${text}`, match: match(text) }));
}

/** Takes one entry from each list in turn, so that no file or type crowds out the others. */
export function* roundRobin<Entry>(lists: Iterable<Iterable<Entry>>): Generator<Entry> {
  const unfinished: Iterator<Entry>[] = [];
  const takeOne = function* (iterator: Iterator<Entry>) {
    const next = iterator.next();
    if (next.done) return;
    unfinished.push(iterator);
    yield next.value;
  };

  for (const list of lists) yield* takeOne(list[Symbol.iterator]());
  for (const iterator of unfinished) yield* takeOne(iterator);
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
