import type { EarlierAttempt } from '../../domain/attempt.js';
import type { Workplace } from '../../domain/environment.js';
import type { Model } from '../../domain/model.js';
import type { PlannedArm } from '../../domain/plan.js';
import type { Sandbox } from '../../domain/sandbox.js';
import type { Gateway } from '../gateway/contract.js';
import type { InstalledAgent } from './agents.js';
import type { AgentClock } from './clock.js';
import type { NativeAgent } from './definition.js';
import type { ArmSettings } from './grant.js';
import type { CallWatch } from './watch/calls.js';

/** What a native arm adds to an attempt. */
export interface AttemptSetup {
  /** The folder of the files for the agent's home. */
  home: string | null;
  /** The folder of the snapshot. */
  snapshot: string | null;
  /** The components whose servers the agent connects to by itself. */
  servers: string[];
  otherModels: Record<string, string>;
  /** What the first request must have, as `CallWatch.firstTools` gives it. Undefined while that is being found out. */
  tools: string[] | undefined;
}

/** Everything that `runAgent` needs for one attempt. */
export interface AgentRequest {
  agent: InstalledAgent;
  arm: ArmSettings & Pick<PlannedArm, 'timeoutMs' | 'continuationBudget'>;
  model: Model | null;
  maxOutputTokens: number;
  prompt: string;
  /** What the item adds to the system prompt, and to the agent's variables. */
  systemPrompt?: string;
  variables?: Record<string, string>;
  /** A `patch` is made by the caller from the workspace, and needs no final text. */
  produces: 'answer' | 'patch';
  /** The backends that the gateway serves. */
  servers: string[];
  setup?: AttemptSetup;
  /** Has been told of the gateway's calls. */
  watch?: CallWatch;
  sandbox: Sandbox;
  /** Host paths of the project's toolchain, which the agent may read. */
  toolchain?: string[];
  /** Null only when there is no model and no backend. */
  gateway: Gateway | null;
  clock: AgentClock;
  login: boolean;
  allowHosts: string[];
  /** Set when the agent works in an image that is the subject, with the hosts that its task may reach. */
  workplace?: Workplace;
  taskHosts?: string[];
  /** Where the user's login is looked for. Nothing else in it reaches the agent. */
  env: NodeJS.ProcessEnv;
  /** The cell's earlier attempts, oldest first. They tell a fault that the agent repeats from one of the host. */
  earlier?: EarlierAttempt[];
  signal: AbortSignal;
}

/** The agent as it is shipped, if this attempt runs it that way. */
export function nativeOf({ agent, arm }: AgentRequest): NativeAgent | undefined {
  return arm.native && agent.definition.native;
}
