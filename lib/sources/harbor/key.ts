import * as z from 'zod';
import { taskVariablesSchema } from '../../domain/environment.js';
import { collectSchema, healthcheckSchema } from './task-file.js';

const hosts = z.array(z.string());

const stepSchema = z.object({
  /** Null in a task that has no steps of its own. */
  name: z.string().nullable(),
  prompt: z.string(),
  agentSeconds: z.number().optional(),
  agentHosts: hosts,
  /** The stored trees that go into the working folder, in order. */
  files: z.array(z.string()),
  hasSetup: z.boolean(),
  healthcheck: healthcheckSchema.optional(),
  solution: z.string().nullable(),
  verifier: z.object({
    /** The stored trees that go into `/tests`, in order. */
    tests: z.array(z.string()),
    seconds: z.number(),
    env: taskVariablesSchema,
    user: z.string().optional(),
    hosts,
    collect: z.array(collectSchema),
    /** Its scripts download or install something. */
    installs: z.boolean(),
  }),
  minReward: z.record(z.string(), z.number()),
});
export type HarborStep = z.infer<typeof stepSchema>;

/** How a Harbor task is run and graded. It names stored trees, since a worker may not have the task's folder. */
export const harborKeySchema = z.object({
  steps: z.array(stepSchema),
  strategy: z.enum(['mean', 'final']),
  healthcheck: healthcheckSchema.optional(),
  servers: z.array(z.object({ name: z.string(), argv: z.array(z.string()) })),
  skills: z.string().optional(),
  /** Every command has these. They are here to be kept out of what the task's scripts print. */
  env: taskVariablesSchema,
  solutionEnv: taskVariablesSchema,
});
export type HarborKey = z.infer<typeof harborKeySchema>;
