import type { CellView, CellPassage } from '../cell-view.js';
import type { GridData, GridItem, ItemDetail } from '../page/page-data.js';
import { button, element, readData } from './dom.js';

const PATCH_LINES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };
const ITEM_KEYS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

function textBlock({ title, text }: CellPassage): HTMLElement {
  if (title !== 'Patch') return element('pre', { class: title === 'Answer' ? 'prose' : '' }, text);

  const lines = text
    .split('\n')
    .map((line) => element('span', { class: PATCH_LINES[line.charAt(0)] ?? '' }, `${line}\n`));
  return element('pre', { class: 'patch' }, ...lines);
}

function folded(summary: string, ...content: HTMLElement[]): HTMLElement {
  return element('details', {}, element('summary', {}, summary), ...content);
}

function toneOf({ score, passed }: CellView): string {
  if (score === null) return 'neutral';
  if (passed) return 'good';
  return score > 0 ? 'open' : 'bad';
}

function cellCard(run: string, view: CellView): HTMLElement {
  const result = element('span', { class: `pill ${toneOf(view)}` }, view.result);
  const facts = view.facts.flatMap(([name, value]) => [element('dt', {}, name), element('dd', {}, value)]);
  const passages = view.passages.flatMap((passage) =>
    passage.title === 'Answer' || passage.title === 'Patch'
      ? [textBlock(passage)]
      : [folded(passage.title, textBlock(passage))],
  );
  const steps = view.steps.map((step) => element('li', {}, element('code', {}, step.title), textBlock(step)));

  return element(
    'article',
    {},
    element('h4', {}, `Repetition ${view.rep}`, result),
    element('dl', {}, ...facts),
    ...passages,
    ...(steps.length > 0 ? [folded('Transcript', element('ol', {}, ...steps))] : []),
    element('code', { class: 'note' }, `assay show ${run} ${view.cell}`),
  );
}

function contentOf(data: GridData, item: GridItem): HTMLElement[] {
  const { prompt, cells } = readData(`item-${data.items.indexOf(item)}`) as ItemDetail;
  const columns = data.groups.map((name, index) => {
    const cards = (cells[index] ?? []).map((view) => cellCard(data.run, view));
    const empty = element('p', { class: 'note' }, 'No cell has finished.');
    return element('section', {}, element('h3', {}, name), ...(cards.length > 0 ? cards : [empty]));
  });
  return [
    element('pre', { class: 'prose prompt' }, prompt),
    element('div', { class: 'columns' }, ...columns),
  ];
}

/** Shows the answers to one of `items` side by side. `onClose` is told which was shown last. */
export function openAnswers(
  data: GridData,
  items: GridItem[],
  first: number,
  onClose: (last: number) => void,
): void {
  const title = element('h2', { id: 'answers-title' });
  const content = element('div', { class: 'answers', tabindex: '0', autofocus: '' });
  const dialog = element('dialog', { 'aria-labelledby': 'answers-title' });
  let position = first;

  function move(step: number): void {
    const item = items[position + step];
    if (!item) return;

    position += step;
    title.replaceChildren(
      item.id,
      element('span', { class: 'note' }, ` ${item.cls} · ${position + 1} of ${items.length}`),
    );
    content.replaceChildren(...contentOf(data, item));
    content.scrollTop = 0;
    if (!dialog.contains(document.activeElement)) content.focus();
  }

  const controls = [
    button('←', () => move(-1), { 'aria-label': 'Previous item' }),
    button('→', () => move(1), { 'aria-label': 'Next item' }),
    button('Close', () => dialog.close()),
  ];
  dialog.append(element('header', {}, title, ...controls), content);
  dialog.addEventListener('keydown', (event) => {
    const step = ITEM_KEYS[event.key];
    if (step !== undefined && !event.altKey && !event.shiftKey && !event.metaKey) move(step);
  });
  dialog.addEventListener('close', () => {
    dialog.remove();
    onClose(position);
  });

  move(0);
  document.body.append(dialog);
  dialog.showModal();
}
