/** A shorter quotation, such as a lone brace, occurs in any patch and shows nothing. */
const SHORTEST_QUOTE = 8;

/** What the judge is shown of the agent's work. */
export interface Work {
  patch: string;
  /** Null for a task that has no check. */
  checkOutput: string | null;
}

/** Strips diff markers and white space, since judges quote code with or without the markers and rarely keep spacing. */
function normalised(text: string): string {
  return text.replace(/^[+-]/gm, '').replace(/\s+/g, '');
}

/** The patch without git's headers, which appear whatever the agent did and so are no evidence. */
function contentOf(patch: string): string {
  return patch.replace(
    /^(diff --git |index |(new|deleted) file mode |--- (a\/|\/dev\/null)|\+\+\+ (b\/|\/dev\/null)).*$/gm,
    '',
  );
}

/**
 * Returns a test of whether a quotation occurs in the patch or the check's output. The task's text is not searched,
 * since quoting it does not show that the work was done.
 */
export function evidenceFinder({ patch, checkOutput }: Work): (quote: string) => boolean {
  const sources = [contentOf(patch), checkOutput ?? ''].map(normalised);

  return (quote) => {
    const readings = [normalised(quote), quote.replace(/\s+/g, '')];
    return readings.some(
      (reading) => reading.length >= SHORTEST_QUOTE && sources.some((source) => source.includes(reading)),
    );
  };
}
