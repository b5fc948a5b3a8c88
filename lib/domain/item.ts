import * as z from 'zod';
import { behaviourSchema } from './behaviour.js';
import type { Limits, Workplace } from './environment.js';
import { mocksSchema } from './mock.js';

/** One thing to attempt, whichever source it came from. */
export const itemSchema = z.object({
  id: z.string(),
  cls: z.string(),
  label: z.string().optional(),
  prompt: z.string(),
  /** The id of the subject that it is about. */
  subject: z.string(),
  /** What is graded: the agent's text, what it changed in the workspace, or the state of its whole sandbox. */
  produces: z.enum(['answer', 'patch', 'state']),
  /** The name of the grader that reads `key`. */
  grader: z.string(),
  key: z.unknown(),
  /** Files of the subject that hold the answer, as `path` or `path:line`. */
  evidence: z.array(z.string()).default([]),
  /** The stored tree that is the workspace's `node_modules`, for the agent and for the checks. */
  packages: z.string().optional(),
  /** The least time that an agent must be given. */
  minTimeoutMs: z.number().optional(),
  /** The lines that its solution adds and removes. */
  solutionLines: z.number().optional(),
  targetCostUsd: z.number().optional(),
  behaviours: z.array(behaviourSchema).optional(),
  /** Set for a prompt that only tests whether this skill is used. The attempt ends as soon as that is known. */
  trigger: z.object({ skill: z.string(), isWanted: z.boolean() }).optional(),
  /** The attempt is ended after this many replies of the model, and graded on what it has done. */
  maxTurns: z.number().optional(),
  /** Added to the agent's system prompt. */
  systemPrompt: z.string().optional(),
  /** Variables for the agent. */
  env: z.record(z.string(), z.string()).optional(),
  mocks: mocksSchema.optional(),
});
export type Item = z.infer<typeof itemSchema>;

/** Whether an item asks for work, and not for an answer. */
export function isTask({ produces }: Pick<Item, 'produces'>): boolean {
  return produces !== 'answer';
}

/** An image that agents work in. What it leaves out of `Workplace` is the image's own. */
export interface ImageSubject extends Partial<Pick<Workplace, 'workdir' | 'user' | 'cpus'>> {
  kind: 'image';
  /** What messages call it. */
  name: string;
  /** The image is pulled if `image` names one that can be had, and otherwise built. */
  image?: string;
  /** The folder of its Dockerfile. */
  build?: { context: string; hasNetwork: boolean };
  env: Workplace['env'];
  hasOpenNetwork: boolean;
  limits: Limits;
}

/** What items are about. Snapshots are made from it. */
export type Subject =
  | ImageSubject
  | {
      kind: 'commit';
      commit: string;
      /** The repository that has it, when that is not the project's. */
      repository?: string;
      /** New text by path, such as a planted bug's. Null removes the file. */
      edits?: Record<string, string | null>;
      /** A folder whose files are added. */
      overlay?: string;
    }
  | { kind: 'folder'; folder: string };

/** Whether a subject is a commit of the user's own repository. */
export function isOfProject(subject: Subject): boolean {
  return subject.kind === 'commit' && subject.repository === undefined;
}

/** The id of the subject that is the run's own commit. */
export const REPOSITORY_SUBJECT = 'repository';

/** Text that must not be in the sandbox. */
export interface LeakProbe {
  item: string;
  /** Prompts and notes. A file that repeats much of one is a leak. */
  texts: string[];
  /** One occurrence of any is a leak. */
  terms: string[];
}

export const sourceInfoSchema = z.object({
  kind: z.enum(['set', 'tier', 'tasks', 'dataset', 'answers', 'skill', 'plugin', 'harbor', 'swebench']),
  name: z.string(),
  /** The set's file, relative to the repository. */
  file: z.string().optional(),
  /** What a reader of the report must know about these items. */
  caveats: z.array(z.string()).default([]),
  /** Extra data whose shape depends on the kind of source. */
  details: z.record(z.string(), z.unknown()).default({}),
});
export type SourceInfo = z.infer<typeof sourceInfoSchema>;

/** A skill or plugin whose own cases are run, with it and without it. */
export interface Tested {
  kind: 'skill' | 'plugin';
  name: string;
  folder: string;
  /** The skill is part of the project's set-up, so its cases run in the repository. */
  isInProject: boolean;
  /** Claude Code's tools that no case asks for. */
  withheldTools: string[];
}

/** What a source gives the planner. */
export interface LoadedItems {
  source: SourceInfo;
  items: Item[];
  /** Every subject other than the repository, by id. */
  subjects: Record<string, Subject>;
  leakProbes: LeakProbe[];
  /** By item: the stored tree of the files that its solution changes. No set-up may repeat their new lines. */
  solutions?: Record<string, string>;
  /** The source has read only the items that `--only` and `--except` leave. */
  isFilteredByName?: boolean;
  /** The `solution` agent can do the items, although `solutions` has no files of theirs. */
  isSolvable?: boolean;
  /** Absolute paths that hold the key, to be kept out of every sandbox. */
  keyPaths: string[];
  /** Set when the `retrieve` agent cannot be scored on these items. It gives the reason. */
  retrievalRefusal?: string;
  /** The subjects are not the project's, so `sandbox.setup` does not apply to them. */
  isForeign?: boolean;
  tested?: Tested;
  /** What the user should know before the run, beside the source's caveats. */
  warnings?: string[];
  /** What this source runs when the user names nothing. */
  defaults?: { arms?: string[]; reps?: number; budgetUsd?: number };
}
