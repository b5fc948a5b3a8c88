import { clipped } from '../../figures.js';
import { Shaded } from '../parts.js';
import { listIn, matching, type IndexedItem } from './cell-index.js';
import { useResults, type Results } from './context.js';
import { Listing, type Column } from './listing.js';
import { sortedAs } from './sorting.js';

const LONGEST_SUMMARY = 160;

function Score({ item, group }: { item: IndexedItem; group: number }) {
  const score = item.scores[group] ?? null;
  if (score !== null) return <Shaded score={score} />;
  return <span class="note">{item.cells[group]?.length ? 'no score' : '-'}</span>;
}

function columnsOf({ labels, query, link }: Results): Column<IndexedItem>[] {
  const name = ({ id, label, prompt }: IndexedItem) => (
    <div class="item">
      <a href={link('item', { id, ...listIn(query) })}>{id}</a>
      <span class="summary">{clipped(label ?? prompt, LONGEST_SUMMARY)}</span>
    </div>
  );
  const scores = labels.map((label, group): Column<IndexedItem> => ({
    name: `score:${label}`,
    title: label,
    look: 'number',
    keyOf: (item) => item.scores[group] ?? null,
    show: (item) => <Score item={item} group={group} />,
  }));
  const gap: Column<IndexedItem> = {
    name: 'gap',
    title: 'Gap',
    look: 'number minor',
    keyOf: (item) => item.gap,
    show: (item) => item.gap.toFixed(2),
  };

  return [
    { name: 'item', title: 'Item', look: 'wide', keyOf: ({ id }) => id, show: name },
    {
      name: 'class',
      title: 'Class',
      look: 'minor',
      keyOf: ({ cls }) => cls,
      show: ({ cls }) => <span class="note">{clipped(cls, 30)}</span>,
    },
    ...scores,
    ...(labels.length > 1 ? [gap] : []),
  ];
}

/** The items that the address leaves, in its order. */
export function listedItems(results: Results): IndexedItem[] {
  const { items, labels, query } = results;
  return sortedAs(matching(items, labels, query).items, columnsOf(results), query.sort);
}

export function ItemsView() {
  const results = useResults();
  const { items } = matching(results.items, results.labels, results.query);
  return (
    <Listing tab="items" noun="item" entries={items} columns={columnsOf(results)} idOf={({ id }) => id} />
  );
}
