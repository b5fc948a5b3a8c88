import * as z from 'zod';
import type { Observed } from './behaviour.js';
import type { InPlaceGrading, StepResult } from './in-place.js';
import type { Item } from './item.js';
import type { Sandbox, SandboxOptions } from './sandbox.js';
import type { Transcript } from './transcript.js';

export const gradeSchema = z.object({
  /** Null while unscored, as when only the judge can score and it is pending. */
  score: z.number().nullable(),
  passed: z.boolean().nullable(),
  grade_detail: z.string().nullable(),
  hallucinated: z.boolean().nullable(),
  /** The grader's own figures, such as `recall@8`. */
  metrics: z.record(z.string(), z.number()),
  judge_score: z.number().nullable(),
  judge_pending: z.boolean(),
  /** The score of each judge sample, when there are several. */
  judge_samples: z.array(z.number()).optional(),
  /** Whether each fact of a checklist was matched. */
  facts: z.record(z.string(), z.boolean()).optional(),
  /** The judge's verdicts, in the grader's own shape. */
  judge_verdicts: z.unknown().optional(),
  /** A task's PASS, WARN or FAIL. */
  verdict: z.enum(['PASS', 'WARN', 'FAIL']).optional(),
  check_output: z.string().optional(),
  /** How many tests the check needs to pass, and the first of those that did not. */
  tests: z
    .object({
      needed: z.number(),
      missed: z.number(),
      missing: z.array(z.object({ name: z.string(), detail: z.string().optional() })),
    })
    .optional(),
  /** Why the answer is void as contaminated; `score_if_clean` then holds what it would have scored. */
  contamination: z.string().optional(),
  score_if_clean: z.number().nullable().optional(),
  /** Why the rules cannot tell whether the answer is right. The part in doubt earns nothing until that is settled. */
  review: z.string().optional(),
  /** The `version` of the grader that made the grade. Absent means 1. */
  grader_version: z.number().optional(),
  notes: z.array(z.string()).optional(),
});
export type Grade = z.infer<typeof gradeSchema>;

export const UNGRADED: Grade = {
  score: null,
  passed: null,
  grade_detail: null,
  hallucinated: null,
  metrics: {},
  judge_score: null,
  judge_pending: false,
};

/** One thing that an item's key asks of an answer. */
export interface Expectation {
  /** The fact's id, for one that a grade's `facts` has. */
  fact?: string;
  text: string;
}

export interface Judge {
  samples: number;
  /** One schema-checked verdict, or null when the judge is unreachable, unreadable or out of money. */
  ask<T>(prompt: string, schema: z.ZodType<T>): Promise<T | null>;
}

export interface Submission {
  item: Item;
  answer: string;
  patch: Buffer | null;
  transcript: Transcript;
  /** For work that is checked in place. It throws when a check has no result, and gives none when tried again. */
  stepResults?: () => Promise<StepResult[]>;
  /** The answer is the result of one search, as the `retrieve` agent gives it. */
  isRetrieval?: boolean;
}

/** It holds what was seen of the attempt's behaviours. */
export interface GradingContext extends Observed {
  judge: Judge | null;
  /** The set's file, relative to the repository, which an answer must not cite. */
  setFile?: string;
  /** What a grader needs to run the agent's code. Absent for answers made elsewhere. */
  workspace?: {
    /** A fresh sandbox over the cell's snapshot. The caller disposes of it. */
    open(options?: Partial<SandboxOptions>): Promise<Sandbox>;
    /** The local folder of a stored tree, such as a task's checks. */
    tree(id: string): Promise<string>;
  };
  /** The local folder of the stored tree that holds a grader of the user's own. */
  programFolder?: (tree: string) => Promise<string>;
  signal?: AbortSignal;
}

export interface Grader {
  /** Raised whenever the same answer and key could get another grade, so that no run mixes the two. The default is 1. */
  version?: number;
  /** `required` when nothing else can score the item; `optional` when the judge is a second opinion. */
  judging(item: Item, isRetrieval?: boolean): 'never' | 'optional' | 'required';
  /** The key in words, for whoever reads a grade. */
  expects?(item: Item): Expectation[];
  /** Whether grading starts a program, which may take long. */
  runsProgram?(item: Item): boolean;
  /** Files that a right patch may add. They are taken as work even where they look like ignored output of a tool. */
  expectedFiles?(item: Item, tree: (id: string) => Promise<string>): Promise<string[]>;
  /** Makes a sandbox's workspace ready, before the agent starts. */
  prepare?(item: Item, sandbox: Sandbox, tree: (id: string) => Promise<string>): Promise<void>;
  /** Does what the item asks, in a sandbox's workspace. Left out when items have no solution. */
  solve?(item: Item, sandbox: Sandbox, tree: (id: string) => Promise<string>): Promise<void>;
  /** For items that produce a `state`, in place of `prepare` and `solve`. */
  inPlace?: () => Promise<InPlaceGrading>;
  /** Whether two versions of an item give the judge the same prompt, so that stored verdicts can be reused. */
  asksJudgeAlike?(a: Item, b: Item): boolean;
  /** Completes a grade that waits for the judge from an earlier grade's verdicts, where those still hold. */
  reuseVerdicts?(grade: Grade, earlier: Grade): Grade;
  /** Throws when the fault is the grader's; the cell is then void, not wrong. */
  grade(submission: Submission, context: GradingContext): Promise<Grade>;
}
