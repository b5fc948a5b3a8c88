/** Which of a source's entries become the items of a run. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError, suggest } from '../base/input-error.js';
import { counted } from '../base/wording.js';
import type { RunOptions } from '../domain/run-options.js';
import type { Project } from '../storage/project/project.js';

const MOST_REASONS = 20;

/** An entry that needs something which Assay does not have. It is named and counted, and never scored. */
export interface Unsupported {
  id: string;
  /** A clause that follows the id. */
  reason: string;
}

/** A path from the current folder, or else from the repository's root. */
export function locate({ root }: Project, path: string): string {
  return [resolve(path), resolve(root, path)].find(existsSync) ?? resolve(path);
}

/** The entries that `--only` and `--except` leave. */
export function byName<Entry extends { id: string }>(
  entries: Entry[],
  { only, except }: RunOptions,
): Entry[] {
  const ids = entries.map(({ id }) => id);

  for (const [flag, named] of Object.entries({ only, except })) {
    const unknown = named?.find((id) => !ids.includes(id));
    if (unknown !== undefined)
      throw new InputError(`--${flag}: unknown item "${unknown}".\n${suggest(unknown, ids, 'items')}`);
  }
  return entries.filter(({ id }) => (only?.includes(id) ?? true) && !except?.includes(id));
}

function reasonsOf(unsupported: Unsupported[]): string[] {
  const more = unsupported.length - MOST_REASONS;
  const shown = unsupported.slice(0, MOST_REASONS).map(({ id, reason }) => `${id} ${reason}`);
  return more > 0 ? [...shown, `and ${more} more`] : shown;
}

export function refusalOf(opening: string, unsupported: Unsupported[]): InputError {
  return new InputError([opening, ...reasonsOf(unsupported).map((each) => `  ${each}.`)].join('\n'));
}

/** What a report says of the entries that were left out, beside `kept` others. */
export function leftOutCaveats(unsupported: Unsupported[], kept: number, noun: string): string[] {
  if (unsupported.length === 0) return [];
  const all = counted(kept + unsupported.length, noun);
  return [`Not run or scored: ${unsupported.length} of ${all}. ${reasonsOf(unsupported).join('; ')}.`];
}

/**
 * Reads only the entries that the options choose, since a public set may have thousands. It throws when none can be
 * run, or one that `--only` names.
 */
export async function readChosen<Entry extends { id: string }, Read extends object>(
  entries: Entry[],
  options: RunOptions,
  noun: string,
  read: (entry: Entry) => Promise<Read | Unsupported>,
): Promise<{ chosen: Read[]; unsupported: Unsupported[]; caveats: string[] }> {
  const chosen: Read[] = [];
  const unsupported: Unsupported[] = [];

  for (const entry of byName(entries, options)) {
    if (chosen.length === options.limit && !options.only) break;

    const found = await read(entry);
    if ('reason' in found) unsupported.push(found);
    else chosen.push(found);
  }

  if (unsupported.length > 0 && (chosen.length === 0 || options.only))
    throw refusalOf(`${counted(unsupported.length, noun)} cannot be run.`, unsupported);
  return { chosen, unsupported, caveats: leftOutCaveats(unsupported, chosen.length, noun) };
}
