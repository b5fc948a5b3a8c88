/** What a user's extension module exports. The package exports these types, so they only ever gain fields. */

type Awaitable<Value> = Value | Promise<Value>;

/** A question as its grader sees it. */
export interface GradedItem {
  id: string;
  cls: string;
  prompt: string;
  /** The question's `grader.gt`, always as a list. */
  gt: string[];
  /** The question's `grader.options`. */
  options: Record<string, unknown>;
  /** The question's `provenance.evidence`. */
  evidence: string[];
}

export interface GraderInput {
  item: GradedItem;
  answer: string;
}

export interface GraderResult {
  /** From 0 to 1. */
  score: number;
  /** Why, in a few words. */
  detail?: string;
  /** By default, whether the score is 1. */
  passed?: boolean;
  /** Further figures, each of which gets its own comparison in the report. */
  metrics?: Record<string, number>;
}

export interface ExtensionGrader {
  grade(input: GraderInput): Awaitable<GraderResult>;
  /** How long one answer may take. The default is a minute. */
  timeoutMs?: number;
}

/** A question as a set's file has it, with any of that format's other fields. */
export interface SourceQuestion {
  id: string | number;
  cls: string;
  prompt: string;
  [field: string]: unknown;
}

export interface ExtensionSource {
  /** It runs in `root`, the repository, with the user's environment. */
  load(context: {
    root: string;
  }): Awaitable<SourceQuestion[] | { questions: SourceQuestion[]; caveats?: string[] }>;
  /** How long loading may take. The default is a minute. */
  timeoutMs?: number;
}

export interface AgentInput {
  prompt: string;
  /** The model to call, or `none`. */
  model: string;
  maxOutputTokens: number;
  /** The tools that the arm grants. */
  tools: string[];
  /** The arm's backends, by server name. */
  mcpServers: Record<string, { type: 'http'; url: string }>;
  effort?: string;
}

export interface ExtensionAgent {
  /** It runs in the sandbox's workspace, and gives the answer. For a task, the answer is not graded. */
  run(input: AgentInput): Awaitable<string>;
}

/** Each field is one named export of the module. */
export interface Extension {
  graders?: Record<string, ExtensionGrader>;
  sources?: Record<string, ExtensionSource>;
  agents?: Record<string, ExtensionAgent>;
}

/** The function that each entry of an export must have. */
export const EXTENSION_METHODS = { graders: 'grade', sources: 'load', agents: 'run' } as const;
export type ExtensionPart = keyof typeof EXTENSION_METHODS;
