/** A task's `task.toml`, as Harbor 0.26 reads it. */
import * as z from 'zod';
import type { Document, KeyPath } from '../../base/document.js';
import { isObject } from '../../base/json.js';
import { displayPath, readTextFile } from '../../base/text-file.js';
import { parseTomlDocument } from '../../base/toml.js';
import { validate } from '../../base/validate.js';

const MEGABYTES: Record<string, number> = { G: 1024, M: 1, K: 1 / 1024 };
/** A timer holds at most 24 days. */
const MOST_SECONDS = 2_000_000;

const seconds = z
  .number()
  .min(0, 'give a number of seconds, 0 or more.')
  .max(MOST_SECONDS, `give at most ${MOST_SECONDS} seconds.`);
const amount = z.number().positive('give a number above 0, or remove it.');
const user = z.union([z.string().min(1), z.number().int()], 'give a name or a number.').transform(String);
const variables = z.record(z.string(), z.string()).default({});
const pathInContainer = z.string().startsWith('/', 'give a path that begins with "/".');

const size = z
  .string()
  .regex(/^\s*\d+(\.\d+)?[GMK]\s*$/i, 'give a size such as "2G" or "512M".')
  .transform((text) =>
    Math.floor(Number.parseFloat(text) * (MEGABYTES[text.trim().slice(-1).toUpperCase()] ?? 1)),
  );

const networkShape = {
  network_mode: z.enum(['public', 'no-network', 'allowlist']).optional(),
  allowed_hosts: z
    .array(
      z
        .string()
        .regex(
          /^((\*\.)?[\w.-]+|[\da-f:]*:[\da-f:.]*:[\da-f:.]*|[\da-f:.]+\/\d+)$/i,
          'give a name or an address, with no port or URL.',
        ),
    )
    .optional(),
};
export type NetworkSettings = z.infer<z.ZodObject<typeof networkShape>>;

function withNetwork<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.object({ ...shape, ...networkShape }).refine(
    (table) => {
      const { network_mode: mode, allowed_hosts: hosts = [] } = table as NetworkSettings;
      return hosts.length === 0 || mode === 'allowlist';
    },
    { path: ['allowed_hosts'], error: 'this needs network_mode = "allowlist". Add that, or remove this.' },
  );
}

export const healthcheckSchema = z.object({
  command: z.string(),
  interval_sec: seconds.default(5),
  timeout_sec: seconds.default(30),
  start_period_sec: seconds.default(0),
  start_interval_sec: seconds.default(5),
  retries: z.number().int().default(3),
});
export type Healthcheck = z.infer<typeof healthcheckSchema>;

const serverSchema = z
  .object({
    name: z.string().min(1),
    transport: z.enum(['stdio', 'sse', 'streamable-http', 'http']).default('sse'),
    url: z.string().optional(),
    headers: z.unknown().optional(),
    command: z.string().optional(),
    args: z.array(z.string()).default([]),
  })
  .refine(({ transport, command }) => transport !== 'stdio' || command, {
    path: ['command'],
    error: 'this is missing. A stdio server needs it.',
  });

/** Whether an older key and its successor say the same, where both are given. */
function agree(older: number | undefined, newer: number | undefined): boolean {
  return older === undefined || newer === undefined || older === newer;
}

const environmentSchema = withNetwork({
  build_timeout_sec: seconds.optional(),
  docker_image: z
    .string()
    .regex(/^\w\S*$/, 'give the name of an image, such as "ubuntu:24.04".')
    .optional(),
  os: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['linux', 'windows']))
    .optional(),
  cpus: amount.optional(),
  memory_mb: amount.int().optional(),
  storage_mb: amount.int().optional(),
  memory: size.optional(),
  storage: size.optional(),
  gpus: z.number().int().min(0).default(0),
  gpu_types: z.unknown().optional(),
  tpu: z.unknown().optional(),
  allow_internet: z.boolean().optional(),
  env: variables,
  workdir: pathInContainer.optional(),
  skills_dir: z.string().optional(),
  mcp_servers: z.array(serverSchema).default([]),
  healthcheck: healthcheckSchema.optional(),
})
  .refine((table) => agree(table.memory, table.memory_mb), {
    path: ['memory'],
    error: 'this differs from memory_mb. Remove one.',
  })
  .refine((table) => agree(table.storage, table.storage_mb), {
    path: ['storage'],
    error: 'this differs from storage_mb. Remove one.',
  });

const agentSchema = withNetwork({ timeout_sec: seconds.optional(), user: user.optional() }).prefault({});

export const collectSchema = z.object({
  command: z.string(),
  service: z.string().default('main'),
  timeout_sec: seconds.default(60),
  user: user.optional(),
});

const verifierSchema = withNetwork({
  timeout_sec: seconds.optional(),
  env: variables,
  user: user.optional(),
  environment_mode: z.enum(['shared', 'separate']).optional(),
  environment: z.unknown().optional(),
  collect: z.array(collectSchema).default([]),
}).prefault({});

const stepSchema = z.object({
  name: z
    .string()
    .regex(/^(?!\.\.?$)[^/\\\0]+$/, 'give the name of a folder in steps/, with no "/" or "..".'),
  agent: agentSchema,
  verifier: verifierSchema,
  min_reward: z
    .union([z.number(), z.record(z.string(), z.number())], 'give a number, or a table of numbers.')
    .optional(),
  healthcheck: healthcheckSchema.optional(),
  artifacts: z.unknown().optional(),
});
export type StepSettings = z.infer<typeof stepSchema>;

const taskFileSchema = z.object({
  schema_version: z.unknown().optional(),
  version: z.unknown().optional(),
  source: z.unknown().optional(),
  task: z.unknown().optional(),
  artifacts: z.unknown().optional(),
  metadata: z.record(z.string(), z.unknown()).default({}),
  multi_step_reward_strategy: z.enum(['mean', 'final']).default('mean'),
  agent: agentSchema,
  verifier: verifierSchema,
  solution: z.object({ env: variables }).prefault({}),
  environment: environmentSchema.prefault({}),
  steps: z
    .array(stepSchema)
    .refine(
      (steps) => new Set(steps.map(({ name }) => name.toLowerCase())).size === steps.length,
      'two steps have the same name. Rename one.',
    )
    .default([]),
});
export type TaskSettings = z.infer<typeof taskFileSchema>;

export interface TaskFile {
  document: Document;
  settings: TaskSettings;
  unknownKeys: KeyPath[];
}

/** The keys that the schema has dropped. */
function unknownIn(written: unknown, read: unknown, path: KeyPath): KeyPath[] {
  if (Array.isArray(written) && Array.isArray(read))
    return written.flatMap((entry, index) => unknownIn(entry, read[index], [...path, index]));
  if (!isObject(written) || !isObject(read)) return [];

  return Object.entries(written).flatMap(([key, value]) =>
    Object.hasOwn(read, key) ? unknownIn(value, read[key], [...path, key]) : [[...path, key]],
  );
}

export async function readTaskFile(path: string): Promise<TaskFile> {
  const document = parseTomlDocument(await readTextFile(path), displayPath(path));
  const settings = validate(document, taskFileSchema);
  return { document, settings, unknownKeys: unknownIn(document.value, settings, []) };
}
