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
  /** What must be ingested to answer it. Lite keeps to few of these. */
  document: string;
  key: unknown;
  /** Files of the corpus that hold the answer. */
  evidence: string[];
  /** Its terms forbid publishing its text, and so any trace of it. */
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
  /** Why a search alone cannot be scored on it. */
  retrievalRefusal?: string;
  read(context: ReadContext): Promise<Contents>;
  /** The full selection, out of everything that the pinned revision holds. */
  selectFull(questions: readonly DatasetQuestion[]): DatasetQuestion[];
  /** How its authors sum a metric over items, where that is not the plain mean. */
  aggregate?: Aggregation;
}
