import { EXIT, note } from './terminal.js';

/** Runs paid work that Ctrl-C stops in good order. It gives undefined when that happened. */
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
