const NOTE_EVERY_MS = 15_000;

/** Gives a function to call as each of `total` pieces of work ends. It tells the count only when the work is slow. */
export function progressCounter(
  doing: string,
  total: number,
  onNote?: (message: string) => void,
): () => void {
  let done = 0;
  let toldAt = Date.now();

  return () => {
    done++;
    if (done === total || Date.now() - toldAt < NOTE_EVERY_MS) return;

    toldAt = Date.now();
    onNote?.(`${doing}: ${done} of ${total}…`);
  };
}
