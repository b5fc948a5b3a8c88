import { InputError } from '../../base/input-error.js';
import { lookalikeWarnings } from '../../base/misspelling.js';
import type { Item, LoadedItems } from '../../domain/item.js';
import type { RunOptions } from '../../domain/run-options.js';
import { BY_BEHAVIOURS } from '../../sources/behaviours/grader.js';
import { byName } from '../../sources/selection.js';
import type { Source } from '../../sources/source.js';

/** Narrows what was loaded by `--only`, `--except`, `--limit` and `--no-behaviours`. */
export function selectItems(
  loaded: LoadedItems,
  { only, except, limit, behaviours }: RunOptions,
): LoadedItems {
  const items = (loaded.isFilteredByName ? loaded.items : byName(loaded.items, { only, except })).slice(
    0,
    limit,
  );
  if (items.length === 0)
    throw new InputError(`"${loaded.source.name}" has no items to run. Add or enable one.`);

  const kept = new Set(items.map(({ id }) => id));
  const unwatched = (item: Item) =>
    item.grader === BY_BEHAVIOURS ? item : { ...item, behaviours: undefined };
  return {
    ...loaded,
    items: behaviours === false ? items.map(unwatched) : items,
    leakProbes: loaded.leakProbes.filter(({ item }) => kept.has(item)),
  };
}

/** Warnings about items that are valid but could make the report misleading. */
export function itemWarnings(source: Source, items: Item[], options: RunOptions = {}): string[] {
  const classes = items.map(({ cls }) => cls);
  return [...(source.warnings?.(items, options) ?? []), ...lookalikeWarnings(classes, 'class')];
}
