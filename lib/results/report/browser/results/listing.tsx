/** A table of items or cells, sorted and cut into pages as its address says. */
import { clamp } from 'es-toolkit';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { counted, wholeNumber } from '../../../../base/wording.js';
import type { Query, Tab } from '../../../../domain/viewer-routes.js';
import { usePrinting } from '../hooks.js';
import { Scroll } from '../parts.js';
import { adjust } from '../route.js';
import { listIn } from './cell-index.js';
import { useResults } from './context.js';
import { Filters } from './filters.js';
import { sortedAs, type SortedBy } from './sorting.js';

export interface Column<Entry> extends SortedBy<Entry> {
  title: string;
  /** `wide` takes the room that is left, and a phone leaves out `minor`. */
  look?: 'number' | 'wide' | 'minor' | 'number minor';
  show: (entry: Entry) => ComponentChildren;
}

const PAGE = 50;
const ROW_KEYS: Record<string, number | undefined> = { ArrowDown: 1, ArrowUp: -1 };

const openerOf = (row?: Element | null) => row?.querySelector('a');
const rowAt = ({ target }: Event) => (target instanceof Element ? target.closest('tr') : null);

function moveBetweenRows(event: KeyboardEvent): void {
  const [row, step] = [rowAt(event), ROW_KEYS[event.key]];
  if (!row || step === undefined) return;
  event.preventDefault();
  openerOf(step > 0 ? row.nextElementSibling : row.previousElementSibling)?.focus();
}

function openRow(event: MouseEvent): void {
  const isOnLink = event.target instanceof Element && event.target.closest('a');
  if (!isOnLink && getSelection()?.isCollapsed) openerOf(rowAt(event))?.click();
}

function Heading<Entry>({ column, sortBy }: { column: Column<Entry>; sortBy: (sort: string) => void }) {
  const { name, title, look } = column;
  const { sort } = useResults().query;
  const order = sort === name ? 'ascending' : sort === `-${name}` ? 'descending' : undefined;

  return (
    <th scope="col" class={look} aria-sort={order}>
      <button type="button" onClick={() => sortBy(order === 'ascending' ? `-${name}` : name)}>
        {title}
      </button>
    </th>
  );
}

interface ListingProps<Entry> {
  tab: Tab;
  noun: string;
  entries: Entry[];
  columns: Column<Entry>[];
  idOf: (entry: Entry) => string;
}

export function Listing<Entry>({ tab, noun, entries, columns, idOf }: ListingProps<Entry>) {
  const { query, link } = useResults();
  const sorted = sortedAs(entries, columns, query.sort);
  const change = (to: Query) => adjust(link(tab, { ...listIn(query), ...to }));

  // `at` names the row that the user has come back from.
  const returned = query.at === undefined ? -1 : sorted.findIndex((entry) => idOf(entry) === query.at);
  const pages = Math.max(1, Math.ceil(sorted.length / PAGE));
  const page = clamp(
    returned < 0 ? Math.floor(Number(query.page)) || 1 : Math.floor(returned / PAGE) + 1,
    1,
    pages,
  );
  const [first, size] = usePrinting() ? [0, Infinity] : [(page - 1) * PAGE, PAGE];
  const shown = sorted.slice(first, first + size);

  const body = useRef<HTMLTableSectionElement>(null);
  useLayoutEffect(() => openerOf(body.current?.rows[returned - first])?.focus(), [query.at]);

  return (
    <section class="card">
      <Filters tab={tab} />
      <Scroll key={page} label={`${noun}s`}>
        <table class="listing">
          <thead>
            <tr>
              {columns.map((column) => (
                <Heading key={column.name} column={column} sortBy={(sort) => change({ sort })} />
              ))}
            </tr>
          </thead>
          <tbody ref={body} onKeyDown={moveBetweenRows} onClick={openRow}>
            {shown.map((entry, row) => (
              <tr key={row}>
                {columns.map(({ name, look, show }) => (
                  <td key={name} class={look}>
                    {show(entry)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
      <div class="pager">
        <span class="note" role="status">
          {shown.length < sorted.length &&
            `${wholeNumber(first + 1)} to ${wholeNumber(first + shown.length)} of `}
          {counted(sorted.length, noun)}
        </span>
        {pages > 1 && (
          <>
            <button type="button" disabled={page === 1} onClick={() => change({ page: String(page - 1) })}>
              Previous
            </button>
            <button
              type="button"
              disabled={page === pages}
              onClick={() => change({ page: String(page + 1) })}
            >
              Next
            </button>
          </>
        )}
      </div>
    </section>
  );
}
