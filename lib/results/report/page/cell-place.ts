import { attempt } from 'es-toolkit';
import { cellId, parseCellId } from '../../../domain/cell-id.js';
import { groupKey, type GroupIdentity } from '../../../domain/pairs.js';
import { printable } from '../printable.js';
import type { CellPlace } from './data.js';

/** A plan, or a page. Only a page's groups name their run. */
interface Lists {
  items: { id: string }[];
  groups: (GroupIdentity & { run?: string })[];
}

/** Where a cell is in the lists, whether or not it has started. Undefined for any text that is not a cell's id. */
export function placeOf(cell: string, { items, groups }: Lists, run?: string): CellPlace | undefined {
  const [, identity] = attempt(() => parseCellId(cell));
  if (!identity || cellId(identity) !== cell) return undefined;

  // A page has its ids with control characters made visible.
  const spellings = [identity.item, printable(identity.item)];
  const item = items.findIndex(({ id }) => spellings.includes(id));
  const group = groups.findIndex((each) => each.run === run && groupKey(each) === groupKey(identity));
  const { rep } = identity;
  return item >= 0 && group >= 0 && Number.isInteger(rep) && rep >= 1
    ? { cell, item, group, rep }
    : undefined;
}
