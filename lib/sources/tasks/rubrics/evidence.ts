/** A shorter quotation, such as a lone brace, occurs in any patch and shows nothing. */
const SHORTEST_QUOTE = 8;

/** What the judge is shown of the agent's work. */
export interface Work {
  patch: string;
  /** Null for a task that has no check. */
  checkOutput: string | null;
}

/** Judges quote code with or without a diff's markers, and rarely keep its spacing. */
function essenceOf(text: string): string {
  return text.replace(/^[+-]/gm, '').replace(/\s+/g, '');
}

/** The patch's own lines: its headers are git's words, and occur whatever the agent did. */
function contentOf(patch: string): string {
  return patch.replace(
    /^(diff --git |index |(new|deleted) file mode |--- (a\/|\/dev\/null)|\+\+\+ (b\/|\/dev\/null)).*$/gm,
    '',
  );
}

/** Tells whether a quotation really occurs in the work. The task's own text is no evidence that it was done. */
export function evidenceFinder({ patch, checkOutput }: Work): (quote: string) => boolean {
  const sources = [contentOf(patch), checkOutput ?? ''].map(essenceOf);

  return (quote) => {
    const readings = [essenceOf(quote), quote.replace(/\s+/g, '')];
    return readings.some(
      (reading) => reading.length >= SHORTEST_QUOTE && sources.some((source) => source.includes(reading)),
    );
  };
}
