import { EXIT, note } from './terminal.js';

/** Runs paid work with a signal that Ctrl-C aborts, so that it stops cleanly. Gives undefined if it was interrupted. */
export async function untilInterrupted<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
  const interruption = new AbortController();
  const interrupt = () => interruption.abort();
  process.once('SIGINT', interrupt);

  try {
    return await work(interruption.signal);
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    note('Stopped. What was finished is kept.');
    process.exitCode = EXIT.interrupted;
    return undefined;
  } finally {
    process.off('SIGINT', interrupt);
  }
}
