import * as z from 'zod';
import { behaviourSchema, plannedRuleSchema } from './behaviour.js';
import { agentSchema, backendSchema, predictionSchema } from './config.js';
import { plannedEnvironmentSchema, type PlannedEnvironment } from './environment.js';
import { itemSchema, sourceInfoSchema } from './item.js';
import { modelSchema } from './model.js';
import { provenanceSchema } from './provenance.js';
import { isolations } from './sandbox.js';
import {
  changeSchema,
  componentSchema,
  nativeSchema,
  projectServerSchema,
  watchedComponentSchema,
} from './setup.js';

export const PLAN_VERSION = 1;
export const DEFAULT_BASELINE_REPS = 3;
export const DEFAULT_OUTPUT_TOKENS = 32_000;

const level = z.enum(['enforced', 'not_enforced', 'ungated']);
export const enforcementSchema = z.object({ mcp_servers: level, builtins: level });
export type Enforcement = z.infer<typeof enforcementSchema>;

/** The snapshots and prompt text that an arm uses for one subject. */
const armSubjectSchema = z.object({
  /** The workspace; null when it is empty. */
  snapshot: z.string().nullable(),
  /** The snapshot that its backends index; null when it has none. */
  indexed: z.string().nullable().default(null),
  /** A key of the plan's `environments`. Left out when its commands need nothing beyond the system's programs. */
  environment: z.string().optional(),
  /** The text that goes before each prompt. */
  preamble: z.string(),
});
export type ArmSubject = z.infer<typeof armSubjectSchema>;

const plannedArmSchema = z.object({
  label: z.string().optional(),
  /** In an ablation: the one component of the reference arm that this arm is without. */
  lacks: componentSchema.optional(),
  /** The granted tools, by Assay's names. `mcp__<server>__*` stands for tools that are known only after ingest. */
  tools: z.array(z.string()),
  /** Ids in the plan's `backends`. */
  backends: z.array(z.string()),
  instructions: z.boolean(),
  toolSearch: z.boolean(),
  effort: z.string().optional(),
  timeoutMs: z.number(),
  maxAttempts: z.number(),
  continuationBudget: z.number(),
  subjects: z.record(z.string(), armSubjectSchema),
  /** Items none of whose evidence this arm can reach. */
  unreachable: z.array(z.string()),
  /** Identifies the instruction files, skills and settings that the arm gives the agent. */
  setupHash: z.string(),
  native: nativeSchema.optional(),
  /** The servers that work on the agent's own workspace, and the set-up's remote ones. */
  servers: z.array(projectServerSchema).optional(),
  /** What each row says whether the model saw. */
  components: z.array(watchedComponentSchema).optional(),
});
export type PlannedArm = z.infer<typeof plannedArmSchema>;

const groupSchema = z.object({
  arm: z.string(),
  agent: z.string(),
  model: z.string(),
  /** Null for answers made elsewhere. */
  enforcement: enforcementSchema.nullable(),
  /** Tools that the arm does not grant, but that cannot be disabled in this agent. */
  unremovable: z.array(z.string()).default([]),
  /** Where the run departs from the agent's defaults. */
  departures: z.array(z.string()).default([]),
  /** In a native arm: the tools and servers that the first request of every attempt must have. */
  tools: z.array(z.string()).optional(),
  /** The models that the set-up asks for, and the aliases that Assay has had to point at one: its name in the plan for each. */
  otherModels: z.record(z.string(), z.string()).optional(),
});
export type Group = z.infer<typeof groupSchema>;

const refusalSchema = z.object({
  arm: z.string(),
  agent: z.string(),
  model: z.string().optional(),
  reason: z.string(),
});
export type RefusedGroup = z.infer<typeof refusalSchema>;

/** An entry of an extension's module. `tree` holds the module's bundle, and is named for the hash of its content. */
export const extensionRefSchema = z.object({ name: z.string(), file: z.string(), tree: z.string() });
export type ExtensionRef = z.infer<typeof extensionRefSchema>;

const plannedAgentSchema = agentSchema.extend({
  version: z.string().nullable(),
  extension: extensionRefSchema.optional(),
});

/** Everything that a run needs, frozen before any spend and stored as `run.json`. It holds no credential. */
export const planSchema = z.object({
  schema_version: z.literal(PLAN_VERSION),
  id: z.string(),
  createdAt: z.string(),
  assayVersion: z.string(),
  source: sourceInfoSchema,
  commit: z.string().nullable().default(null),
  /** The user's branch, which arms with a set-up are on too. Null for a detached head. */
  branch: z.string().nullable().optional(),
  /** Under `--against`: the components that differ. */
  changes: z.array(changeSchema).optional(),
  /** In an ablation: the components that are not tested, since no agent of the run loads them. */
  neverLoaded: z.array(componentSchema).optional(),
  /** Why nothing is run: no change, or no component, can affect the agents. Such a plan has no items or groups. */
  noEffect: z.string().optional(),
  items: z.array(itemSchema),
  groups: z.array(groupSchema),
  refused: z.array(refusalSchema).default([]),
  reps: z.number(),
  reference: z.string(),
  seed: z.number().default(0),
  /** `arms`, `backends`, `agents` and `models` are empty for answers made elsewhere. */
  arms: z.record(z.string(), plannedArmSchema).default({}),
  backends: z.record(z.string(), backendSchema).default({}),
  agents: z.record(z.string(), plannedAgentSchema).default({}),
  models: z.record(z.string(), modelSchema).default({}),
  /** The other configured models, which a native agent may call too. */
  secondaryModels: z.record(z.string(), modelSchema).optional(),
  /** `agent` is the CLI that a judge on the user's login is called through. */
  judge: z
    .object({ model: z.string(), samples: z.number(), agent: agentSchema.optional() })
    .nullable()
    .default(null),
  /** The configuration file to read providers' header values from, since the plan does not store them. */
  configFile: z.string().optional(),
  predictions: z.array(predictionSchema).default([]),
  /** Those that every item has. */
  behaviours: z.array(behaviourSchema).optional(),
  rules: z.array(plannedRuleSchema).optional(),
  /** Half the width of the score interval inside which two groups are equivalent. */
  margin: z.number().default(0.05),
  /** 0 when no baseline is measured. */
  baselineReps: z.number().default(0),
  maxOutputTokens: z.number().default(DEFAULT_OUTPUT_TOKENS),
  isolation: z.enum(isolations).nullable().default(null),
  /** Named by their content. Plans of release 0.1.0 lack the field. */
  environments: z.record(z.string(), plannedEnvironmentSchema).optional(),
  allowHosts: z.array(z.string()).default([]),
  /** Host paths that hold the key or earlier results. */
  hidden: z.array(z.string()).default([]),
  login: z.boolean().default(false),
  untilDecided: z.boolean().default(false),
  warnings: z.array(z.string()).default([]),
  /** Null for answers made elsewhere. */
  provenance: provenanceSchema.nullable().default(null),
  /** The options that it was made from. */
  options: z.record(z.string(), z.unknown()).default({}),
});
export type Plan = z.infer<typeof planSchema>;

export function environmentOf(plan: Plan, subject: ArmSubject | undefined): PlannedEnvironment | undefined {
  return subject?.environment === undefined ? undefined : plan.environments?.[subject.environment];
}

export function plannedCells(plan: Plan): number {
  return plan.items.length * plan.groups.length * plan.reps;
}

/** The variables that hold the keys of a run's models. */
export function keyVariablesOf({ models }: Plan): string[] {
  return Object.values(models).flatMap(({ provider }) => provider?.apiKeyEnv ?? []);
}
