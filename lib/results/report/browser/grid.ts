import type { GridData, GridItem } from '../page/page-data.js';
import { openAnswers } from './answers.js';
import { button, element } from './dom.js';

/** Rows are added a page at a time, so that a large run opens as fast as a small one. */
const PAGE = 50;
const ROW_KEYS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };

function gapOf({ scores }: GridItem): number {
  const numbers = scores.filter((score) => typeof score === 'number');
  return numbers.length > 0 ? Math.max(...numbers) - Math.min(...numbers) : 0;
}

function scoreCell(score: GridItem['scores'][number]): HTMLElement {
  const content =
    typeof score === 'number'
      ? element('span', { class: 'shaded', style: `--shade:${score}` }, score.toFixed(2))
      : element('span', { class: 'note' }, score ?? '-');
  return element('td', { class: 'number' }, content);
}

function rowOf(item: GridItem): HTMLElement {
  const opener = element('button', { type: 'button', class: 'opener', tabindex: '-1' }, item.id);
  const summary = element('span', { class: 'summary' }, item.summary);
  const heading = element('th', { scope: 'row' }, element('div', { class: 'item' }, opener, summary));
  return element(
    'tr',
    {},
    heading,
    element('td', { class: 'class' }, item.cls),
    ...item.scores.map(scoreCell),
  );
}

function headerOf({ groups }: GridData): HTMLElement {
  const cells = [
    element('th', { scope: 'col' }, 'Item'),
    element('th', { scope: 'col', class: 'class' }, 'Class'),
    ...groups.map((name) => element('th', { scope: 'col', class: 'number' }, name)),
  ];
  return element('thead', {}, element('tr', {}, ...cells));
}

function filtersOf({ items }: GridData) {
  const classes = [...new Set(items.map(({ cls }) => cls))].map((cls) => new Option(cls));
  const search = element('input', {
    type: 'search',
    placeholder: 'Find an item',
    'aria-label': 'Find an item',
  });
  const cls = element('select', { 'aria-label': 'Class' }, new Option('Every class', ''), ...classes);
  const differing = element('input', { type: 'checkbox' });
  const bar = element(
    'div',
    { class: 'filters' },
    search,
    cls,
    element('label', {}, differing, 'Only where groups differ'),
  );

  const matches = (item: GridItem) =>
    `${item.id} ${item.summary}`.toLowerCase().includes(search.value.toLowerCase()) &&
    (cls.selectedIndex === 0 || item.cls === cls.value) &&
    (!differing.checked || gapOf(item) > 1e-9);
  return { bar, matches };
}

/** The item-by-group table, with its filters. It is one tab stop, and the arrow keys move within it. */
export function itemGrid(data: GridData): HTMLElement[] {
  const filters = filtersOf(data);
  const body = element('tbody');
  const status = element('span', { class: 'note', role: 'status' });
  const more = button('Show more', () => focusRow(body.rows.length));
  let items = data.items;

  const openerAt = (row: number) => body.rows[row]?.querySelector('button');
  const rowAt = ({ target }: Event) =>
    target instanceof Element ? target.closest('tr')?.sectionRowIndex : undefined;

  function showUpTo(row: number): void {
    const count = (Math.floor(row / PAGE) + 1) * PAGE;
    body.append(...items.slice(body.rows.length, count).map(rowOf));
    status.textContent = `${body.rows.length} of ${items.length} items. Choose one to read its answers side by side.`;
    more.hidden = body.rows.length === items.length;
  }

  function focusRow(wanted: number): void {
    const row = Math.max(0, Math.min(items.length - 1, wanted));
    showUpTo(row);
    body.querySelector('[tabindex="0"]')?.setAttribute('tabindex', '-1');
    openerAt(row)?.setAttribute('tabindex', '0');
    openerAt(row)?.focus();
  }

  function refill(): void {
    items = data.items.filter(filters.matches);
    body.replaceChildren();
    showUpTo(0);
    openerAt(0)?.setAttribute('tabindex', '0');
  }

  filters.bar.addEventListener('input', refill);
  body.addEventListener('click', (event) => {
    const row = rowAt(event);
    if (row !== undefined) openAnswers(data, items, row, focusRow);
  });
  body.addEventListener('keydown', (event) => {
    const [row, step] = [rowAt(event), ROW_KEYS[event.key]];
    if (row === undefined || step === undefined) return;
    event.preventDefault();
    focusRow(row + step);
  });

  refill();
  const table = element(
    'div',
    { class: 'scroll' },
    element('table', { class: 'grid' }, headerOf(data), body),
  );
  return [filters.bar, table, element('div', { class: 'filters' }, more, status)];
}
