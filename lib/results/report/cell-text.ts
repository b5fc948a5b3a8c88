import stringWidth from 'fast-string-width';
import type { Item } from '../../domain/item.js';
import type { CellPassage, CellView } from './cell-view.js';
import { printable } from './printable.js';
import { DEFAULT_WIDTH, oneLine, styled, type TextOptions } from './terminal-layout.js';

const NARROWEST_COLUMN = 30;
const DIVIDER = ' │ ';

const indented = (text: string) =>
  printable(text)
    .trimEnd()
    .split('\n')
    .map((line) => `  ${line}`.trimEnd());
const factLines = ({ facts }: CellView) => facts.map(([name, value]) => oneLine(`${name}: ${value}`));

function passageLines({ title, text }: CellPassage, options: TextOptions): string[] {
  return ['', styled(oneLine(title), 'bold', options), ...indented(text)];
}

export function cellText(view: CellView, item: Item | undefined, options: TextOptions): string {
  const prompt = item ? [{ title: 'Prompt', text: item.prompt }] : [];
  const steps = view.steps.map(({ title, text }, index) => ({ title: `${index + 1}. ${title}`, text }));

  return [
    styled(oneLine(`${view.cell}: ${view.result}`), 'bold', options),
    ...factLines(view),
    ...[...prompt, ...steps, ...view.passages].flatMap((passage) => passageLines(passage, options)),
  ].join('\n');
}

/** Breaks a line at spaces where it can, and within a word where it must. */
function folded(line: string, width: number): string[] {
  const lines: string[] = [];
  let current = '';

  for (const character of line.replace(/\t/g, '  ')) {
    if (stringWidth(current + character) > width) {
      const end = current.lastIndexOf(' ') > width / 2 ? current.lastIndexOf(' ') + 1 : current.length;
      lines.push(current.slice(0, end).trimEnd());
      current = current.slice(end);
    }
    current += character;
  }
  return [...lines, current];
}

export interface GroupViews {
  name: string;
  views: CellView[];
}

function columnOf(name: string, view: CellView | undefined, width: number): string[] {
  const passages =
    view?.passages.flatMap(({ title, text }) => ['', `${title}:`, ...printable(text).split('\n')]) ?? [];
  const body = view ? [view.result, ...factLines(view), ...passages] : ['no result'];
  return [oneLine(name), '─'.repeat(width), ...body].flatMap((line) => folded(line, width));
}

function sideBySide(columns: string[][], width: number): string[] {
  const height = Math.max(...columns.map(({ length }) => length));
  const padded = (line = '') => line + ' '.repeat(Math.max(0, width - stringWidth(line)));
  return Array.from({ length: height }, (_, row) =>
    columns
      .map((lines) => padded(lines[row]))
      .join(DIVIDER)
      .trimEnd(),
  );
}

/** One item's answers, a column for each group and as many columns across as fit. */
export function itemText(item: Item, groups: GroupViews[], options: TextOptions): string {
  const total = (options.width ?? DEFAULT_WIDTH) + DIVIDER.length;
  const across = Math.max(
    1,
    Math.min(groups.length, Math.floor(total / (NARROWEST_COLUMN + DIVIDER.length))),
  );
  const width = Math.floor(total / across) - DIVIDER.length;
  const reps = [...new Set(groups.flatMap(({ views }) => views.map(({ rep }) => rep)))].sort((a, b) => a - b);
  const lines = passageLines({ title: `${item.id} (${item.cls})`, text: item.prompt }, options).slice(1);

  for (const rep of reps) {
    const columns = groups.map(({ name, views }) =>
      columnOf(
        name,
        views.find((view) => view.rep === rep),
        width,
      ),
    );
    lines.push('', styled(`Repetition ${rep}`, 'bold', options));
    for (let first = 0; first < columns.length; first += across) {
      lines.push('', ...sideBySide(columns.slice(first, first + across), width));
    }
  }
  return [...lines, ...(reps.length === 0 ? ['', 'No cell of this item has finished.'] : [])].join('\n');
}
