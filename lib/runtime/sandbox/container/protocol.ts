/**
 * What Assay and the keeper in a container say to each other, as lines of JSON on the standard streams of the engine's
 * command. A container may be in a virtual machine, which shares no socket with the host. Bytes are in base 64.
 */
import type { Limits } from '../../../domain/environment.js';
import { CONFINED_ROOT } from '../layout.js';

export interface RunRequest {
  argv: string[];
  /** Added to the image's variables. `PATH` goes before the image's. */
  env: Record<string, string>;
  limits: Limits;
  /** Set in a workplace, where commands run side by side and what they start outlives them. */
  place?: { user: string; workdir: string };
}

/** About one connection to the gateway. `taken` answers `data` once it is written, so that the sender can go on. */
export interface ConnectionMessage {
  type: 'open' | 'data' | 'taken' | 'end' | 'close';
  connection: number;
  data?: string;
}

export type ToKeeper =
  | ({ type: 'run'; command: number } & RunRequest)
  /** More of the command's standard input. With no `data`, its end. */
  | { type: 'stdin'; command: number; data?: string }
  | { type: 'stop'; command: number }
  /** `relay` opens the port that leads to the gateway. */
  | { type: 'relay' | 'ping' }
  | ConnectionMessage;

export type CommandMessage =
  { type: 'stdout' | 'stderr'; data: string } | { type: 'exit'; exitCode: number; overLimit?: string };

export type FromKeeper = { type: 'ready' } | (CommandMessage & { command: number }) | ConnectionMessage;

export const PING_MS = 5000;
/** A keeper ends its container when its input closes, or when it has heard nothing for this long. */
export const SILENCE_MS = 90_000;

/** Last on `PATH`. It holds `node`, unless the image's own runs Assay's programs. */
export const OWN_PROGRAMS = `${CONFINED_ROOT}/bin`;
/** What overlays have had written to them, so that the keeper can give it back to the user. */
export const CHANGES_FOLDER = `${CONFINED_ROOT}/changes`;
