/** What the Temporal UI shows of a run. */
import { defineSearchAttributeKey, type SearchAttributePair } from '@temporalio/common';
import { setCurrentDetails } from '@temporalio/workflow';
import type { Progress, SEARCH_ATTRIBUTES } from '../lib/domain/matrix.js';
import { describeProgress } from '../lib/domain/progress.js';

type Name = (typeof SEARCH_ATTRIBUTES)[number];

export function attributes(values: Partial<Record<Name, string>>): SearchAttributePair[] {
  return Object.entries(values).map(([name, value]) => ({
    key: defineSearchAttributeKey(name, 'KEYWORD'),
    value,
  }));
}

/** Formats text as inline code, because the UI renders Markdown and would read `$…$` as a formula. */
export function asCode(text: string): string {
  return `\`${text.replaceAll('`', "'").replace(/\s+/g, ' ')}\``;
}

export function showProgress(progress: Progress): void {
  const lines = [describeProgress(progress), `Status: ${progress.status}`, progress.reason ?? []];
  setCurrentDetails(lines.flat().map(asCode).join('\n\n'));
}
