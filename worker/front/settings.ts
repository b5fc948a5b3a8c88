import type { OwnerCheck } from '../../lib/base/owner-only.js';

/** What the command that starts a front tells it, in the argument after the state folder. */
export interface FrontSettings {
  binary: string;
  /** Variables for the server alone. */
  env: Record<string, string>;
  /** Null where the system does not say who connects. */
  owner: OwnerCheck | null;
}

/** The message with which the command sends each of the two listening sockets. */
export type ListenerName = 'grpc' | 'ui';
