/** What the front end is given. The viewer serves each by its path, and an HTML report holds each under that path. */
import type { Expectation, Grade } from '../../../domain/grading.js';
import type { Outcome } from '../../../domain/outcome.js';
import type { GroupIdentity } from '../../../domain/pairs.js';
import type { Advice } from '../../analysis/decision/rule.js';
import type { RunSummary } from '../../analysis/run-summary.js';
import type { Section, Tone } from '../document.js';
import type { Lead } from '../lead.js';

export interface PageChart {
  title: string;
  caption: string;
  /** Made by `markup.ts`, which escapes every string. */
  svg: string;
}

export interface PageItem {
  id: string;
  cls: string;
  label?: string;
  prompt: string;
}

export interface CellEntry {
  cell: string;
  /** Positions in the page's lists. */
  item: number;
  group: number;
  tags: number[];
  rep: number;
  outcome: Outcome;
  score: number | null;
  usd: number | null;
  tokens: number | null;
  seconds: number | null;
  turns: number | null;
}

/** A cell that may have no result yet. */
export type CellPlace = Pick<CellEntry, 'cell' | 'item' | 'group' | 'rep'>;

export interface CellTable {
  tags: string[];
  entries: CellEntry[];
}

export interface RunProgress extends Pick<
  RunSummary,
  'status' | 'finished' | 'planned' | 'cost_usd' | 'reserved_usd' | 'cap_usd'
> {
  /** Its status is `running`, but no worker is at work on it. */
  isIdle: boolean;
  /** The cells that have started and have no result. */
  running: CellPlace[];
}

/** At `runs/<run>` and `compare/<before>/<after>`. */
export interface ResultsPage {
  title: string;
  summary: string;
  lead: Lead;
  causes: Section | null;
  caveats: Section | null;
  sections: Section[];
  charts: PageChart[];
  groups: (GroupIdentity & { label: string; run: string })[];
  items: PageItem[];
  cells: CellTable;
  /** How far a run was when the page was made: the length of its log of rows, and a mark that changes with it. */
  asOf?: { rows: number; stamp: string };
}

/** At `runs/<run>/update/<rows>`, in the viewer only: what has happened since a page was made. */
export interface RunUpdate {
  stamp: string;
  progress: RunProgress;
  cells: CellTable;
  /** The address of the run's workflow in the Temporal UI, when that is up. */
  history: string | null;
}

/** At `runs/<run>/items/<item>`. */
export interface ItemPage {
  expected: Expectation[];
}

export interface PageStep {
  /** Null for something that the agent said. */
  tool: string | null;
  input: string;
  output: string;
  status: 'ok' | 'error' | 'denied' | 'running';
  subagent?: string;
}

export interface PatchFile {
  path: string;
  kind: 'added' | 'changed' | 'deleted';
  added: number;
  removed: number;
  /** From its first hunk on. */
  diff: string;
}

/** At `runs/<run>/cells/<cell>`. */
export interface CellPage {
  result: string;
  tone: Tone;
  isRunning: boolean;
  facts: [name: string, value: string][];
  /** Whether each fact of the key was found. */
  found: Record<string, boolean>;
  answer: string;
  /** Null unless the item is a task, or the attempt changed files. */
  files: PatchFile[] | null;
  tests: Grade['tests'];
  checkOutput: string;
  verdicts: string;
  steps: PageStep[];
  /** Some text was cut so that the file stays small. */
  isCut?: boolean;
  history?: string | null;
}

export interface ListedRun extends Pick<
  RunSummary,
  'id' | 'status' | 'set' | 'created_at' | 'finished' | 'planned' | 'cost_usd'
> {
  isIdle: RunProgress['isIdle'];
  decisions: { advice: Advice; tone: Tone; reason: string }[];
  scores: { group: string; mean: number }[];
}

/** At `runs`, in the viewer only. The newest is first. */
export interface RunsPage {
  project: string;
  runs: ListedRun[];
  damaged: { id: string; error: string }[];
  /** How many runs are still being read. */
  unread: number;
  charts: PageChart[];
}
