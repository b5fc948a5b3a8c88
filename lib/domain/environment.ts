import * as z from 'zod';
import { strictObject } from '../base/validate.js';

const text = z.string().trim().min(1, 'this is empty. Fill it in or remove it.');
const variables = z.record(z.string(), z.string());

export const ecosystemNames = [
  'pnpm',
  'yarn',
  'bun',
  'npm',
  'uv',
  'poetry',
  'pip',
  'go',
  'cargo',
  'maven',
  'gradle',
] as const;
export type EcosystemName = (typeof ecosystemNames)[number];

export const engineNames = ['docker', 'podman'] as const;
export type EngineName = (typeof engineNames)[number];

const atLeast = (least: number) =>
  z.number().int().min(least, `give at least ${least}, or no program can start.`);

export const limitsSchema = strictObject({
  memoryMb: atLeast(16).optional(),
  /** Threads count too, as they do for the kernel. */
  processes: atLeast(8).optional(),
  diskMb: atLeast(1).optional(),
});
export type Limits = z.infer<typeof limitsSchema>;

export const IMAGE_KEYS = ['image', 'dockerfile', 'devcontainer'] as const;

/** `environment` in the configuration. */
export const environmentConfigSchema = strictObject({
  /** The only ones to detect. */
  ecosystems: z.array(z.enum(ecosystemNames)).optional(),
  tools: z.array(text.regex(/^[^/\s]+$/, 'give the name of a program on PATH, such as "bun".')).optional(),
  setup: text.optional(),
  /** Globs for more files that `setup` reads. */
  lockFiles: z.array(text).optional(),
  test: text.optional(),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/), z.string(), {
      error: ({ code }) => (code === 'invalid_key' ? 'this is not the name of a variable.' : undefined),
    })
    .optional(),
  image: text.regex(/^\w\S*$/, 'give the name of an image, such as "node:22".').optional(),
  dockerfile: text.optional(),
  devcontainer: text.optional(),
  limits: limitsSchema.optional(),
}).refine(
  (config) => IMAGE_KEYS.filter((key) => config[key] !== undefined).length <= 1,
  'give only one of "image", "dockerfile" and "devcontainer".',
);
export type EnvironmentConfig = z.infer<typeof environmentConfigSchema>;

/** In a variable or on the path, these stand for a sandbox's own folders. `{store}` holds packages and build caches. */
export const PLACEHOLDER = /\{(workspace|home|store)\}/g;

/** How a sandbox is shown programs of the host. */
const toolchainSchema = z.object({
  /** Folders to put on `PATH`. */
  path: z.array(z.string()),
  env: variables,
  mounts: z.array(z.string()),
  /** Symbolic links to make again, from their path to their target. */
  links: variables,
  /** Files among the mounts that can hold a registry's token. */
  hide: z.array(z.string()),
});
export type Toolchain = z.infer<typeof toolchainSchema>;

/** A task's variable: its value, or the name of the worker's variable that has it, since that may be a credential. */
export const taskVariablesSchema = z.record(
  z.string(),
  z.union([z.string(), z.object({ host: z.string() })]),
);
export type TaskVariables = z.infer<typeof taskVariablesSchema>;

/** How agents work in an image that is itself the subject, with its own folders, user and variables. */
const workplaceSchema = z.object({
  workdir: z.string(),
  imageUser: z.string(),
  /** The agent's, when that is not the image's. */
  user: z.string().optional(),
  entrypoint: z.array(z.string()),
  env: taskVariablesSchema,
  cpus: z.number().optional(),
  /** The container is on the engine's usual network. */
  hasOpenNetwork: z.boolean(),
});
export type Workplace = z.infer<typeof workplaceSchema>;

const plannedImageSchema = z.object({
  engine: z.enum(engineNames),
  /** The name, for messages. Containers start from `id`, so a tag that moves changes no run. */
  name: z.string(),
  id: z.string(),
  /** The Node that runs Assay's programs there: the host's, the image's, or a stored tree. */
  node: z.union([z.enum(['host', 'image']), z.object({ tree: z.string() })]),
  /** By kind, the stored Linux builds of the agents whose install on the host does not start there. */
  agents: variables.default({}),
  workplace: workplaceSchema.optional(),
});
export type PlannedImage = z.infer<typeof plannedImageSchema>;

/** All that the commands in one snapshot are given. It holds no registry setting. */
export const plannedEnvironmentSchema = toolchainSchema.extend({
  ecosystems: z.array(z.string()),
  /** The command that runs the project's tests. */
  test: z.string().nullable(),
  /** The stored trees of dependencies, the lowest first. */
  layers: z.array(z.string()),
  limits: limitsSchema,
  image: plannedImageSchema.optional(),
});
export type PlannedEnvironment = z.infer<typeof plannedEnvironmentSchema>;
