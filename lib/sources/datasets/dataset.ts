import type { Grader } from '../../domain/grading.js';
import type { Aggregation } from '../source.js';
import type { DataFiles } from './files/data-files.js';
import type { Upstream } from './files/upstream.js';

export interface DatasetQuestion {
  id: string;
  cls: string;
  prompt: string;
  /** The id of the corpus that it is asked of. */
  corpus: string;
  /** The document that must be ingested to answer it. Lite mode picks its questions from as few documents as it can. */
  document: string;
  key: unknown;
  /** Files of the corpus that hold the answer. */
  evidence: string[];
  /** True when the dataset's terms forbid publishing this question's text, and so any trace that contains it. */
  restricted: boolean;
}

/** The text of a corpus's files, by path. */
export type Corpus = Map<string, string>;

export interface Contents {
  questions: DatasetQuestion[];
  /** The corpus that `questions` share. Only what they need is read or downloaded. */
  corpus(id: string, questions: readonly DatasetQuestion[]): Promise<Corpus>;
}

export interface ReadContext {
  files: DataFiles;
  /** A folder for results that are slow to derive. */
  cacheDir: string;
  progress: (message: string) => void;
}

export interface Dataset {
  name: string;
  grader: Grader;
  /** Its credit and terms, as the NOTICE beside filed records gives them. */
  notice: string;
  upstream: Upstream[];
  /** The error message for a retrieval-only agent, if search results alone cannot be scored on this dataset. */
  retrievalRefusal?: string;
  read(context: ReadContext): Promise<Contents>;
  /** The full selection, out of everything that the pinned revision holds. */
  selectFull(questions: readonly DatasetQuestion[]): DatasetQuestion[];
  /** How the dataset's authors aggregate a metric over items, if not by the plain mean. */
  aggregate?: Aggregation;
}
