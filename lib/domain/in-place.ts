/** Work that is checked in the sandbox where it was done, while that still runs. */
import * as z from 'zod';
import type { Item } from './item.js';
import type { Sandbox } from './sandbox.js';

/** In a list of hosts: every one that is not the worker's own machine. */
export const ANY_HOST = '*';

const stepResultSchema = z.object({
  score: z.number(),
  /** The check's own figures. */
  values: z.record(z.string(), z.number()),
  output: z.string(),
  /** The steps after this one do not count. */
  endsWork: z.boolean(),
});
export type StepResult = z.infer<typeof stepResultSchema>;

/** A step's result, or else the image of the container's files from before the check, on which to try it again. */
export const stepCheckSchema = z.union([
  z.object({ result: stepResultSchema }),
  z.object({
    /** Null when the files could not be kept. */
    kept: z.string().nullable(),
    /** The machine whose engine has that image. */
    host: z.string(),
    fault: z.string(),
    /** The agent left processes running, which an image does not hold. */
    leftProcesses: z.boolean(),
  }),
]);
export type StepCheck = z.infer<typeof stepCheckSchema>;

/** One session of the agent. */
export interface WorkStep {
  prompt: string;
  /** In place of the arm's. */
  timeoutMs?: number;
  /** The hosts that the agent and the check may reach, beside the user's own list. */
  agentHosts: string[];
  checkHosts: string[];
  /** MCP servers to start in the sandbox. */
  servers: { name: string; argv: string[] }[];
  /** A folder in the sandbox, each of whose folders is a skill. */
  skills?: string;
}

export interface OpenWorkplace {
  sandbox: Sandbox;
  /** The image's own user. Commands run as the agent's, which may be another. */
  imageUser: string | undefined;
  /** The variables that lead to the hosts which may be reached. */
  env: Record<string, string>;
  /** The local folder of a stored tree. */
  tree: (id: string) => Promise<string>;
  signal: AbortSignal;
}

export interface InPlaceGrading {
  steps(item: Item): WorkStep[];
  /** Waits until a container that has just started can be used. */
  awaitReady(item: Item, workplace: OpenWorkplace): Promise<void>;
  /** Makes the sandbox ready for the agent. It throws an `InputError` if the step cannot begin. */
  prepare(item: Item, step: number, workplace: OpenWorkplace): Promise<void>;
  /** Runs the step's own solution. It gives what a reader must know, such as that the solution failed. */
  solve(item: Item, step: number, workplace: OpenWorkplace): Promise<string[]>;
  /** Throws when the fault is the check's own. */
  check(item: Item, step: number, workplace: OpenWorkplace): Promise<StepResult>;
}
