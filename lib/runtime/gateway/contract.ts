import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Model } from '../../domain/model.js';
import type { ModelCall, SpendingAccount } from '../../domain/spending-account.js';

/** Why the gateway ended an attempt's access for good. */
export interface GatewayFault {
  /**
   * `cap`: no money. `auth`: a bad key. `quota`: the account is spent. `price`: the provider charged more than
   * the plan's price. `provider`: retries ran out. `harness`: the purse failed.
   */
  kind: 'cap' | 'auth' | 'quota' | 'price' | 'provider' | 'harness';
  message: string;
}

export interface GatewayOptions {
  /** The only models that the token opens. */
  models: Model[];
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
  /** Serves `<base>/mcp/<server>`. */
  serveBackend?: (server: string, request: IncomingMessage, response: ServerResponse) => Promise<void>;
  /** Runs waits that are not the agent's doing (money, back-off) with its clock stopped. */
  offTheClock?: <T>(wait: () => Promise<T>) => Promise<T>;
  onRateLimit?: () => void;
  /** Waits between tries. A timer by default. */
  pause?: (ms: number, signal: AbortSignal) => Promise<void>;
}

export interface Gateway {
  /** The throwaway key. */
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
  /** Aborts once a fault leaves the agent nothing to go on with; it should then be ended. */
  faulted: AbortSignal;
  fault(): GatewayFault | null;
  /** Refuses new calls, and resolves once every open one is settled. */
  close(): Promise<void>;
}
