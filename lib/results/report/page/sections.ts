import type { Section, Table, TableCell } from '../document.js';
import { tag, type Child, type Markup } from '../markup.js';

function cellContent({ text, tone, shade }: TableCell): Child {
  if (tone) return tag('span', { class: `pill ${tone}` }, text);
  return shade === undefined
    ? text
    : tag('span', { class: 'shaded', style: `--shade:${shade.toFixed(2)}` }, text);
}

function tableMarkup(title: string, { columns, rows }: Table): Markup {
  const classOf = (column: number) => (columns[column]?.isNumeric ? 'number' : undefined);
  const header = columns.map((column, index) =>
    tag('th', { scope: 'col', class: classOf(index) }, column.title),
  );
  const cell = (content: TableCell, index: number) =>
    index === 0
      ? tag('th', { scope: 'row' }, content.text)
      : tag('td', { class: classOf(index) }, cellContent(content));

  // A wide table scrolls by itself, and takes focus so that a keyboard can scroll it.
  return tag(
    'div',
    { class: 'scroll', tabindex: 0, role: 'group', 'aria-label': title },
    tag(
      'table',
      {},
      tag('thead', {}, tag('tr', {}, header)),
      tag(
        'tbody',
        {},
        rows.map((row) => tag('tr', {}, row.map(cell))),
      ),
    ),
  );
}

export function sectionMarkup(
  { title, isDetail, list, table, notes = [] }: Section,
  className = 'card',
): Markup {
  const body = [
    list &&
      tag(
        'ul',
        {},
        list.map((entry) => tag('li', {}, entry)),
      ),
    table && tableMarkup(title, table),
    notes.map((note) => tag('p', { class: 'note' }, note)),
  ];

  if (!isDetail) return tag('section', { class: className }, tag('h2', {}, title), body);
  return tag('details', { class: className }, tag('summary', {}, tag('h2', {}, title)), body);
}
