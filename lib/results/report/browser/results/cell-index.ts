/** A page's cells, arranged for filters. Nothing here touches the document. */
import { pick } from 'es-toolkit';
import { known } from '../../../../base/lists.js';
import { behavedTag, type Query } from '../../../../domain/viewer-routes.js';
import { meanOrNull } from '../../../analysis/cells.js';
import type { CellEntry, CellTable, PageItem, ResultsPage } from '../../page/data.js';

export interface Cell extends Omit<CellEntry, 'tags'> {
  tags: string[];
}

export interface IndexedItem extends PageItem {
  /** What a search looks through. */
  text: string;
  /** By group. */
  cells: Cell[][];
  everyCell: Cell[];
  scores: (number | null)[];
  /** Between the best group and the worst. */
  gap: number;
}

const FILTERS = ['q', 'class', 'group', 'tag', 'lost', 'won', 'by', 'differ'];
/** Means of the same scores in another order can differ by this much. */
const ROUNDING = 1e-9;

export const filtersIn = (query: Query): Query => pick(query, FILTERS);

/** What an address keeps of a list: its filters and its order. */
export const listIn = (query: Query): Query => ({ ...filtersIn(query), sort: query.sort });

/** A later table's entry for a cell replaces an earlier one's. */
export function indexItems(
  { items, groups }: Pick<ResultsPage, 'items' | 'groups'>,
  tables: CellTable[],
): IndexedItem[] {
  const places = items.map(() => groups.map((): Cell[] => []));
  for (const { tags, entries } of tables) {
    for (const entry of entries) {
      const repetitions = places[entry.item]?.[entry.group] ?? [];
      repetitions[entry.rep - 1] = { ...entry, tags: entry.tags.map((number) => tags[number] ?? '') };
    }
  }

  return items.map((item, position) => {
    // `flat` drops the places of repetitions that have not finished.
    const cells = (places[position] ?? []).map((repetitions) => repetitions.flat());
    const scores = cells.map((own) => meanOrNull(own.map(({ score }) => score)));
    const scored = known(scores);
    const gap = scored.length > 0 ? Math.max(...scored) - Math.min(...scored) : 0;
    return {
      ...item,
      text: `${item.id}\n${item.label ?? ''}\n${item.prompt}`.toLowerCase(),
      cells,
      everyCell: cells.flat(),
      scores,
      gap,
    };
  });
}

function keptRate(cells: Cell[], behaviour: string): number | null {
  const [kept, broke] = [behavedTag(behaviour, true), behavedTag(behaviour, false)];
  return meanOrNull(
    cells.map(({ tags }) =>
      tags.includes(kept) || tags.includes(broke) ? Number(tags.includes(kept)) : null,
    ),
  );
}

export interface Matches {
  items: IndexedItem[];
  cells: Cell[];
}

/** What a filter leaves. An item stays when one of its cells does, and also with no cell while none is asked for. */
export function matching(items: IndexedItem[], labels: string[], filter: Query): Matches {
  const { q = '', group, tag, lost, won, by, differ } = filter;
  const words = q.toLowerCase();

  const figureOf = (item: IndexedItem, label = '') => {
    const position = labels.indexOf(label);
    return by ? keptRate(item.cells[position] ?? [], by) : (item.scores[position] ?? null);
  };
  const beats = (item: IndexedItem, winner?: string, loser?: string) =>
    (figureOf(item, winner) ?? NaN) - (figureOf(item, loser) ?? NaN) > ROUNDING;
  const isWanted = (item: IndexedItem) =>
    item.text.includes(words) &&
    (!filter.class || item.cls === filter.class) &&
    (!differ || item.gap > ROUNDING) &&
    (!lost || beats(item, lost, group)) &&
    (!won || beats(item, group, won));

  const position = labels.indexOf(group ?? '');
  const matches: Matches = { items: [], cells: [] };
  for (const item of items.filter(isWanted)) {
    const ofGroup = group ? (item.cells[position] ?? []) : item.everyCell;
    const cells = tag ? ofGroup.filter(({ tags }) => tags.includes(tag)) : ofGroup;
    if (cells.length > 0 || !(group ?? tag)) matches.items.push(item);
    matches.cells.push(...cells);
  }
  return matches;
}
