import type { AgentConfig } from '../../domain/config.js';
import type { Api } from '../../domain/model.js';
import type { Enforcement } from '../../domain/plan.js';
import { needsAgentSandbox, type Folders, type SandboxCapabilities } from '../../domain/sandbox.js';
import type { Transcript } from '../../domain/transcript.js';
import type { Usage } from '../../domain/usage.js';
import { placeOf } from '../backends/live/variables.js';
import type { GatewayAddress } from '../gateway/sdk-variables.js';
import type { SetupDescription } from '../setup/description.js';
import { grantsAny, mcpToolName, type BuiltinTool, type Grant, type McpTool } from './grant.js';
import type { Reader, ToolStep } from './stream/reading.js';

/** An agent that the user installs from npm. */
export interface Cli {
  executable: string;
  package: string;
  testedVersion: string;
  /** Variables that switch off its updates and telemetry, for every start of it. */
  quiet: Record<string, string>;
}

/** An agent's program, as found on this machine. */
export interface Install {
  argv: string[];
  version: string | null;
  warnings: string[];
  /** Host paths that the program needs to see in a sandbox. */
  mounts: string[];
  /** Folders to put first on its `PATH`. */
  path: string[];
  /** The program's own list of models, for a definition that has to amend it. */
  catalogue?: string;
}

/** How an agent names Assay's tools to the model. */
export interface Dialect {
  /** The names that can provide each tool. Any one of them will do, since the choice can depend on the model. */
  builtins: Record<BuiltinTool, string[]>;
  mcpName(tool: McpTool): string;
  /** The length limit on a backend tool's name, for an agent that drops or renames longer ones. */
  longestName?: number;
  /** Tools that can come with this grant although it does not name them. */
  extras?(grant: Grant): string[];
  /** The tool that loads a skill. Without one, a skill is used by reading its file. */
  skillTool?: string;
  subagentTool?: string;
  /** Whether a command succeeded, given that its step did. Null when that cannot be told. By default it did. */
  succeeded?(step: ToolStep): boolean | null;
}

/** For an agent whose tools have Assay's own names. */
export const ASSAY_DIALECT: Dialect = {
  builtins: {
    Read: ['Read'],
    Glob: ['Glob'],
    Grep: ['Grep'],
    Bash: ['Bash'],
    Write: ['Write'],
    Edit: ['Edit'],
  },
  mcpName: mcpToolName,
};

/** The user's own login, reduced to what one attempt needs. */
export interface Login {
  env?: Record<string, string>;
  /** By path within the agent's home. */
  files?: Record<string, string>;
  /** Text to keep out of whatever is stored. */
  secrets: string[];
}

export interface LaunchContext {
  install: Install;
  grant: Grant;
  model: string;
  api: Api;
  /** The model is served by a cloud such as Bedrock, which lacks some of its vendor's newest features. */
  isAtCloud: boolean;
  maxOutputTokens: number;
  /** Null with no model and no backend. */
  gateway: GatewayAddress | null;
  /** The URL of each backend, by server name. */
  servers: Record<string, string>;
  /** In a native arm: the components that the set-up's servers are, such as `mcp:index`. */
  projectServers: string[];
  /** In a native arm: the plan's name for each model that the set-up or an alias asks for. */
  otherModels: Record<string, string>;
  folders: Folders;
  capabilities: SandboxCapabilities;
  allowHosts: string[];
  /** The agent uses the user's login, and must not send the gateway's key in its place. */
  login: boolean;
  /** The file for the answer, alone in a folder outside the workspace. */
  answerFile: string | null;
  /** The conversation must be saved, since a later invocation may continue it. */
  resumable: boolean;
  /** What the item adds to the system prompt. */
  systemPrompt?: string;
  /** 0 at first, then the number of the continuation. */
  continuation: number;
}

export interface AgentLaunch {
  args: string[];
  env: Record<string, string>;
  /** Written before the first invocation, by path within the agent's home. */
  files?: Record<string, string>;
}

/** A CLI as it is shipped. */
export interface NativeAgent {
  setup: SetupDescription;
  /** The model whose request `assay context` shows when none is named. */
  usualModel: string;
  /** The model that each of its short names stands for, in the tested version. */
  aliases?: Record<string, string>;
  /** The short names that it uses although the set-up does not name them. */
  ownAliases?: string[];
  /** What cannot be the same as in real use, beside what holds for every CLI. */
  departures: string[];
  /** It takes `LaunchContext.systemPrompt`. Otherwise that text goes before the prompt. */
  takesSystemPrompt?: true;
  /** Its output has its subagents' steps. Otherwise they are read from its model calls. */
  printsSubagents?: true;
  /** Its output says which hooks ran. */
  printsHooks?: true;
  /** A global pattern for what its hooks have added to a request. */
  hookOutput?: RegExp;
  /** The files in which it records that the user has accepted a snapshot's set-up, by their paths in the home. */
  approvals?(snapshot: string, folders: Folders): Promise<Record<string, string>>;
  launch(context: LaunchContext): AgentLaunch;
}

/** Everything that Assay knows about one kind of agent. The runner does the rest. */
export interface AgentDefinition {
  /** For an agent that the user installs. */
  cli?: Cli;
  locate(config: AgentConfig, root: string, env: NodeJS.ProcessEnv): Promise<Install>;
  /** Best first. Empty for an agent that never calls a model. */
  apis: Api[];
  needsModel: boolean;
  /** Its answer is the result of one search, and it never calls a model. */
  retrievesOnly?: true;
  /** It is a line of shell with which to prove a set, and costs nothing. */
  isControl?: true;
  /** The item's own solution is put in its workspace before it starts. */
  appliesSolution?: true;
  /** Null for an agent whose tools Assay does not know. Its tool names are recorded but not checked. */
  dialect: Dialect | null;
  /** Its built-in tools are `enforced` when this is left out. */
  builtinEnforcement?(grant: Grant): Enforcement['builtins'];
  /** The values that an arm's `effort` may take; null when any value is passed on. */
  efforts: string[] | null;
  toolSearch: boolean;
  /** Why it cannot run this grant, and the fix. */
  refusal?(grant: Grant): string | null;
  /** The ways in which a run differs from normal use of the agent. */
  departures(grant: Grant): string[];
  /** Reads the user's login. Left out for an agent that cannot use one. */
  login?(env: NodeJS.ProcessEnv): Promise<Login>;
  launch(context: LaunchContext): AgentLaunch;
  /** Left out for an agent that a native arm runs as it does any other. */
  native?: NativeAgent;
  /** A new reader for the standard output of one invocation. */
  reader(produces?: 'answer' | 'patch'): Reader;
  /** Adds what its output leaves out, from the steps that its model calls show. */
  complete?: (printed: Transcript, sent: ToolStep[]) => Transcript;
  /** For an agent that reports its tokens in a file in its home. */
  usageFile?: { name: string; parse(text: string): Usage | null };
}

/** The gateway of an agent that calls a model. */
export function gatewayOf({ gateway }: LaunchContext): GatewayAddress {
  if (!gateway) throw new Error('This agent needs the gateway, and none was opened for it.');
  return gateway;
}

/**
 * Whether to switch on an agent's own sandbox, for agents whose commands all fail when it cannot start. Only on macOS
 * (Seatbelt): on Linux such sandboxes need namespaces, and a host that has those uses Assay's sandbox instead.
 */
export function usesSeatbelt({ capabilities }: LaunchContext): boolean {
  return needsAgentSandbox(capabilities) && process.platform === 'darwin';
}

/** Whether to turn off an agent's own path checks, which would deny its shell the `/tmp` that other agents can use. */
export function skipsPathChecks({ capabilities, grant }: LaunchContext): boolean {
  return !needsAgentSandbox(capabilities) && grantsAny(grant, 'Bash');
}

/** Where a sandbox has the plugins that this kind of agent loads. */
export function pluginFolders({ grant, folders }: LaunchContext, kind: string): string[] {
  const plugins = grant.native?.plugins.filter(({ agents }) => agents.includes(kind)) ?? [];
  return plugins.map(({ folder }) => placeOf(folder, folders));
}

/** One entry for each backend, in the shape that an agent's configuration wants. */
export function serverEntries<Entry>(
  { servers }: LaunchContext,
  entry: (url: string) => Entry,
): Record<string, Entry> {
  return Object.fromEntries(Object.entries(servers).map(([name, url]) => [name, entry(url)]));
}
