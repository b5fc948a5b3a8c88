/** What the command that starts a front tells it, in the argument after the state folder. */
export interface FrontSettings {
  binary: string;
  /** Variables for the server alone. */
  env: Record<string, string>;
  /** The account that may connect, and the descriptors of the host's socket tables. Null where there are none. */
  owner: { uid: number; tables: number[] } | null;
}

/** The message with which the command sends each of the two listening sockets. */
export type ListenerName = 'grpc' | 'ui';
