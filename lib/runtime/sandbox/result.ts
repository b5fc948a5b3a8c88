import type { CommandResult } from '../../domain/sandbox.js';
import { wasKilled } from './host/signs.js';
import type { HostWatch } from './host/watch.js';

const KEPT_BYTES = 64 * 1024;

/** The end of a command's output. */
export class Tail {
  private bytes = Buffer.alloc(0);

  add(chunk: Buffer): void {
    this.bytes = Buffer.concat([this.bytes, chunk]).subarray(-KEPT_BYTES);
  }

  get text(): string {
    return this.bytes.toString('utf8');
  }
}

/** Adds why a command may have failed. The signs of a kill or a full disk are explained by a limit that it passed. */
export async function concluded(
  result: CommandResult,
  overLimit: string | undefined,
  watch: HostWatch,
  signal: AbortSignal | undefined,
): Promise<CommandResult> {
  const disturbances = await watch.end(result.stderr, !signal?.aborted && wasKilled(result.exitCode));
  if (overLimit !== undefined) return { ...result, exitCode: null, overLimit };
  return disturbances.length === 0 ? result : { ...result, disturbances };
}
