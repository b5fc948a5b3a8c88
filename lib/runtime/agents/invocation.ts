import type { Disturbance } from '../../domain/disturbance.js';
import type { Sandbox, SandboxCommand } from '../../domain/sandbox.js';
import type { Reader, ParsedOutput } from './stream/reading.js';

/** How long an agent may take to exit after its final event. */
const GRACE_MS = 3000;
const MAX_RAW_BYTES = 8 * 1024 * 1024;

/** One start of the agent's program. */
export interface Invocation {
  reading: ParsedOutput;
  exitCode: number | null;
  stderr: string;
  /** The start of its standard output. */
  raw: string;
  /** It was ended from outside before it had finished. */
  interrupted: boolean;
  /** How long it kept running after its final event. */
  lingeredMs: number;
  disturbances: Disturbance[];
  /** The limit of the sandbox that it was ended for. */
  overLimit?: string;
}

/** Runs the program until it exits, has lingered after its final event, floods its output, or `signal` aborts. */
export async function runInvocation(
  sandbox: Sandbox,
  command: SandboxCommand,
  reader: Reader,
  signal: AbortSignal,
): Promise<Invocation> {
  const { reading } = reader;
  const ending = new AbortController();
  const raw: Buffer[] = [];
  let rawBytes = 0;
  let grace: { timer: NodeJS.Timeout; since: number } | undefined;
  let interrupted = false;

  function interrupt(): void {
    interrupted = !reading.finished || reading.awaited.size > 0;
    ending.abort();
  }

  function onStdout(chunk: Buffer): void {
    if (rawBytes < MAX_RAW_BYTES) raw.push(chunk);
    rawBytes += chunk.length;
    reader.push(chunk);
    if (reading.overflowed) ending.abort();

    if (reading.finished && reading.awaited.size === 0) {
      grace ??= { timer: setTimeout(() => ending.abort(), GRACE_MS), since: performance.now() };
    } else {
      // An agent that prints no final event can seem finished and then go on, so the grace period is cancelled.
      clearTimeout(grace?.timer);
      grace = undefined;
    }
  }

  if (signal.aborted) interrupt();
  signal.addEventListener('abort', interrupt);

  try {
    const {
      exitCode,
      stderr,
      overLimit,
      disturbances = [],
    } = await sandbox.run({ ...command, signal: ending.signal, onStdout });
    reader.end(exitCode);

    const lingeredMs = grace ? performance.now() - grace.since : 0;
    return {
      reading,
      exitCode,
      stderr,
      raw: Buffer.concat(raw).toString('utf8'),
      interrupted,
      lingeredMs,
      disturbances,
      overLimit,
    };
  } finally {
    clearTimeout(grace?.timer);
    signal.removeEventListener('abort', interrupt);
  }
}
