import type { IncomingMessage, ServerResponse } from 'node:http';
import type { JsonObject } from '../../base/json.js';
import type { Api, Model } from '../../domain/model.js';
import type { Exchange, ModelCall, SpendingAccount } from '../../domain/spending-account.js';

/** Why the gateway ended an attempt's access for good. */
export interface GatewayFault {
  /**
   * `cap`: the cap was reached. `auth`: a bad key. `quota`: the provider's quota is used up.
   * `price`: the provider charged more than the plan's price. `provider`: retries ran out.
   * `harness`: a call could not be reserved or recorded.
   */
  kind: 'cap' | 'auth' | 'quota' | 'price' | 'provider' | 'harness';
  message: string;
}

/** The reply with which the gateway lets an agent end by itself, in place of the model's. */
export const CLOSING_REPLY = 'Assay has ended this attempt.';

export interface GatewayOptions {
  /** The models that may be called through this gateway. */
  models: Model[];
  /** Finds a model that is not among `models`, such as a subagent's. It gives null for one that has no price. */
  findOther?: (name: string) => Promise<Model | null>;
  maxOutputTokens: number;
  /** A call may be sent with a lower output limit when the cap has no room for the whole one. */
  mayLowerLimit?: boolean;
  account: SpendingAccount;
  /** Where providers' keys are read. */
  env: NodeJS.ProcessEnv;
  /** Listen here instead of on a loopback port. */
  socketPath?: string;
  /** Pass the agent's own credential on, in place of the provider's key. */
  login?: boolean;
  /** Hosts that the agent may reach by using the gateway as its HTTP proxy. */
  allowHosts?: string[];
  /** More of them, which a task names. None leads to this machine, since the task may be a stranger's. */
  taskHosts?: string[];
  /** Serves `<base>/mcp/<server>`. */
  serveBackend?: (server: string, request: IncomingMessage, response: ServerResponse) => Promise<void>;
  /** Runs a wait that the agent did not cause (for room under the cap, or a back-off) with its clock stopped. */
  offTheClock?: <T>(wait: () => Promise<T>) => Promise<T>;
  onRateLimit?: () => void;
  /** Asked before each call. If the attempt is over, the call gets the closing reply and costs nothing. */
  isOver?: (api: Api, body: JsonObject) => boolean;
  /** Told of each call as it is settled. */
  onCall?: (call: ModelCall, exchange: Exchange) => void;
  /** Waits between tries. A timer by default. */
  pause?: (ms: number, signal: AbortSignal) => Promise<void>;
}

export interface Gateway {
  /** The API key that the agent is given. It works only at this gateway. */
  token: string;
  /** Null when it listens on a socket. */
  port: number | null;
  /**
   * The base URL for a client that reaches it on `port`, with no `/v1`. It carries the token in its path,
   * so that backends and agents on their own login are admitted too.
   */
  baseUrl(port: number): string;
  /** Every settled call so far. */
  calls: ModelCall[];
  /** Aborts when a fault means that the agent cannot continue. The caller should then end the agent. */
  faulted: AbortSignal;
  fault(): GatewayFault | null;
  /** Refuses new calls, and resolves once every open one is settled. */
  close(): Promise<void>;
}
