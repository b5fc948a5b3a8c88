import * as z from 'zod';
import { strictObject } from '../base/validate.js';
import { behavioursSchema } from './behaviour.js';
import { engineNames, environmentConfigSchema } from './environment.js';
import { priceSchema, providerEntrySchema } from './model.js';
import { capSchema, concurrencySchema } from './run-options.js';

export const CONFIG_VERSION = 1;

const text = z.string().min(1);
const texts = z.array(text);
const count = z.number().int().positive();
const variables = z.record(z.string(), z.string());
const argv = z.array(z.string()).min(1);
export const timeoutSchema = count.max(86_400_000, 'this is over the limit of 24 hours, which is 86400000.');
const version = z.literal(CONFIG_VERSION, {
  error: `this release reads version ${CONFIG_VERSION}. Upgrade Assay, or correct the number.`,
});
/** For keys in kgbench's configuration files that Assay accepts and ignores. */
const tolerated = z.unknown().optional();

const mcpSchema = strictObject({
  serverName: z
    .string()
    .regex(/^[\w-]+$/, 'use only letters, digits, "_" and "-".')
    .optional(),
  toolPrefix: text.optional(),
  tools: texts.min(1).optional(),
  transport: z.enum(['http', 'sse', 'stdio']).optional(),
  type: z.enum(['http', 'sse', 'stdio']).optional(),
  url: text.optional(),
  headers: variables.optional(),
  command: text.optional(),
  args: z.array(z.string()).optional(),
  env: variables.optional(),
}).refine(
  (mcp) => (mcp.url === undefined) !== (mcp.command === undefined),
  'give either "url" or "command".',
);

/** The fields that describe a system under test, which is a backend or a `command` agent. */
const systemFields = {
  code: text.optional(),
  chunking: z.record(z.string(), z.unknown()).optional(),
  schemas: z.record(z.string(), text).optional(),
  /** The content of the entry of `schemas` that this run uses. The planner fills it in. */
  schemaText: z.string().optional(),
};
export type SystemConfig = z.infer<z.ZodObject<typeof systemFields>>;

export const backendSchema = strictObject({
  enabled: z.boolean().optional(),
  mcp: mcpSchema,
  build: argv.optional(),
  start: argv.optional(),
  stop: argv.optional(),
  /** The server never writes, so one process may serve every cell. */
  shared: z.boolean().optional(),
  /** The server works on the agent's own workspace. */
  live: z.boolean().optional(),
  /** The model that `build` may call. */
  model: text.optional(),
  ...systemFields,
  /** The hash of `code`, which the planner fills in. */
  codeHash: text.optional(),
  artifact: z.looseObject({ hostDir: text.optional(), primary: text.optional() }).optional(),
  runtime: z.looseObject({ env: variables.optional() }).optional(),
  displayName: tolerated,
  summary: tolerated,
  capabilities: tolerated,
  index: tolerated,
  install: tolerated,
  hostCli: tolerated,
  skill: tolerated,
  docs: tolerated,
});
export type Backend = z.infer<typeof backendSchema>;

const checkSchema = z.discriminatedUnion(
  'type',
  [
    strictObject({ type: z.literal('http'), url: text, timeoutMs: timeoutSchema.optional() }),
    strictObject({ type: z.literal('artifact'), backend: text }),
    strictObject({ type: z.literal('file'), path: text }),
  ],
  { error: 'unknown preflight type. The types are http, artifact and file.' },
);
export type PreflightCheck = z.infer<typeof checkSchema>;

/** What `defaults` sets and an arm may override. */
const overridable = {
  model: text.optional(),
  models: texts.min(1).optional(),
  agents: texts.min(1).optional(),
  timeoutMs: timeoutSchema.optional(),
  maxAttempts: count.optional(),
  continuationBudget: z.number().int().nonnegative().optional(),
};

const armSchema = strictObject({
  ...overridable,
  kind: z.literal('agent').optional(),
  enabled: z.boolean().optional(),
  label: z.string().optional(),
  note: z.string().optional(),
  backend: text.optional(),
  allowedTools: texts.optional(),
  mcp: strictObject({ mcpServers: z.record(z.string(), mcpSchema) }).optional(),
  mcpFrom: texts.optional(),
  promptPrefix: z.string().optional(),
  preflight: z.array(checkSchema).optional(),
  index: tolerated,
  toolSearch: z.boolean().optional(),
  effort: text.optional(),
  instructions: z.boolean().optional(),
  native: z.boolean().optional(),
  personal: z.boolean().optional(),
  overlay: text.optional(),
  remove: texts.optional(),
  inject: texts.optional(),
  workspace: z.enum(['subject', 'empty']).optional(),
});
export type Arm = z.infer<typeof armSchema>;

export const agentSchema = strictObject({
  /** `command`, or the name of the built-in or extension agent that this entry configures. */
  kind: text,
  command: argv.optional(),
  answer: z.enum(['stdout', 'file']).optional(),
  env: variables.optional(),
  mounts: texts.optional(),
  ...systemFields,
});
export type AgentConfig = z.infer<typeof agentSchema>;

export const predictionSchema = strictObject({
  a: text,
  b: text,
  metric: text.default('score'),
  class: text.optional(),
  expect: z.enum(['better', 'worse', 'equivalent']),
});
export type Prediction = z.infer<typeof predictionSchema>;

export const configSchema = strictObject({
  $schema: z.string().optional(),
  version: version.optional(),
  /** Names the set-up under test in canary results. */
  label: text.optional(),
  defaults: strictObject({
    ...overridable,
    set: text.optional(),
    reps: count.optional(),
    concurrency: concurrencySchema.optional(),
    maxOutputTokens: count.optional(),
    budgetUsd: capSchema.optional(),
  }).default({}),
  reference: text.optional(),
  margin: z.number().positive().max(1).optional(),
  arms: z.record(text, armSchema).optional(),
  backends: z.record(text, backendSchema).default({}),
  predictions: z.array(predictionSchema).default([]),
  agents: z.record(text, agentSchema).default({}),
  providers: z.record(text, providerEntrySchema).default({}),
  models: z
    .record(
      text,
      strictObject({ provider: text.optional(), id: text.optional(), price: priceSchema.optional() }),
    )
    .default({}),
  judge: strictObject({ model: text.optional(), samples: count.optional() }).default({}),
  environment: environmentConfigSchema.optional(),
  sandbox: strictObject({
    isolation: z.enum(['auto', 'container', 'namespace', 'copy']).optional(),
    engine: z.enum(engineNames).optional(),
    exclude: texts.optional(),
    setup: text.optional(),
    allowHosts: texts.optional(),
    allowServers: texts.optional(),
  }).default({}),
  /** Components of the set-up that no arm is given. */
  skip: texts.optional(),
  store: text.optional(),
  behaviours: behavioursSchema.optional(),
  /** Modules that add graders, sources and agents. */
  extensions: texts.default([]),
});
export type Config = z.infer<typeof configSchema>;

/** kgbench's `code-graph.json`. */
export const registrySchema = strictObject({
  $schema: z.string().optional(),
  version: version.optional(),
  active: tolerated,
  agents: tolerated,
  backends: z.record(text, backendSchema),
});
