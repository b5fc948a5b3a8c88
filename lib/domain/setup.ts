import * as z from 'zod';

const componentKinds = [
  'instructions',
  'skill',
  'command',
  'subagent',
  'hook',
  'mcp',
  'plugin',
  'settings',
  'document',
  'file',
  'section',
] as const;
export type ComponentKind = (typeof componentKinds)[number];

/** When a component reaches an agent, from the most often to the least. */
export const loadings = ['always', 'on_demand', 'never'] as const;
export type Loads = (typeof loadings)[number];

export const componentSchema = z.object({
  /** What `--components` and `--skip` take: a path, `hook:<event>:<n>`, `mcp:<server>` or `plugin:<id>`. */
  name: z.string(),
  kind: z.enum(componentKinds),
  /** What a hook runs. */
  detail: z.string().optional(),
});
export type SetupComponent = z.infer<typeof componentSchema>;

export const watchedComponentSchema = componentSchema.extend({
  /** Pieces of its text. A request that holds any of them has shown it to the model. */
  marks: z.array(z.string()),
  /** Set when the other arm of `--against` lacks it or has another version: pieces that only this version has. */
  change: z.array(z.string()).optional(),
  /** For a hook or a server: the kinds of agent that start it. */
  onlyFor: z.array(z.string()).optional(),
  hook: z.object({ event: z.string(), matcher: z.string() }).optional(),
  /** For a hook: its command has been changed to note each run. */
  isTraced: z.boolean().optional(),
  /** The skills and subagents in it. `file` is the name of a skill's folder or a subagent's file. */
  offers: z
    .array(z.object({ kind: z.enum(['skill', 'subagent']), name: z.string(), file: z.string() }))
    .optional(),
});
export type WatchedComponent = z.infer<typeof watchedComponentSchema>;

export const changeSchema = componentSchema.extend({ how: z.enum(['added', 'edited', 'removed']) });
export type SetupChange = z.infer<typeof changeSchema>;

const variables = z.record(z.string(), z.string());

/** How to reach a server, whichever agent's format named it. Any text may refer to a variable as `${NAME}`. */
const serverSpecSchema = z.object({
  argv: z.array(z.string()).optional(),
  cwd: z.string().optional(),
  env: variables,
  url: z.string().optional(),
  isSse: z.boolean().optional(),
  headers: variables,
});
export type ServerSpec = z.infer<typeof serverSpecSchema>;

const serverFormats = ['common', 'codex', 'gemini', 'opencode'] as const;
export type ServerFormatName = (typeof serverFormats)[number];

/** An MCP server of the set-up, or a `live` backend. */
export const projectServerSchema = z.object({
  /** Its route at the gateway. */
  id: z.string(),
  name: z.string(),
  component: z.string(),
  /** The file and line that define it. */
  place: z.string(),
  /** The kinds of agent that load it by themselves. Null for one that the arm grants, as it does any backend. */
  agents: z.array(z.string()).nullable(),
  spec: serverSpecSchema,
  /** The folder of the plugin that it belongs to. */
  plugin: z.string().optional(),
  /** Where a worker reads the tokens that its file spells out, since `spec` does not hold them. */
  tokensIn: z
    .object({
      file: z.string(),
      /** Null for the file on disk. */
      blob: z.string().nullable(),
      at: z.array(z.union([z.string(), z.number()])),
      format: z.enum(serverFormats),
    })
    .optional(),
  /** The stored tree that holds the package which its command would otherwise download. */
  package: z.string().optional(),
  /** It is not started: the item's mocks answer in its place. */
  isMocked: z.boolean().optional(),
});
export type ProjectServer = z.infer<typeof projectServerSchema>;

/** What a native arm has beyond its snapshots. */
export const nativeSchema = z.object({
  /** The folders of the plugins that are switched on. */
  plugins: z.array(z.object({ folder: z.string(), agents: z.array(z.string()) })),
  /** The stored tree of files for the agent's home. */
  home: z.string().nullable(),
  personal: z.boolean(),
});

/** In a set-up's paths, the user's home. */
export const HOME = '~/';
