import type { Chunk } from './chunking.js';

export interface Hit extends Chunk {
  path: string;
}

const NO_HITS = 'No passage shares a word with the query. Try other words.';

function formatHit({ path, firstLine, lastLine, start, end, text }: Hit): string {
  const place = `path=${JSON.stringify(path)} lines="${firstLine}-${lastLine}" chars="${start}-${end}"`;
  return `<hit ${place}>\n${text}\n</hit>`;
}

/** The text of a search result, best hit first. Each hit's text is verbatim, and exactly as long as its span. */
export function formatHits(hits: readonly Hit[]): string {
  return hits.length === 0 ? NO_HITS : hits.map(formatHit).join('\n');
}
