import pLimit from 'p-limit';
import type { Row } from '../../../domain/row.js';
import type { RunData, RunStore } from '../../../storage/runs/run-store.js';
import { countedScore, groupCells, meanOrNull } from '../../analysis/cells.js';
import { readCell, viewOf, type CellPassage, type CellView } from '../cell-view.js';
import { labeller } from '../labels.js';
import { printable } from '../printable.js';

/** The characters of answers and transcripts that one page may hold, shared evenly among its cells. */
const PAGE_BUDGET = 16_000_000;
const LONGEST_PASSAGE = 60_000;
const LONGEST_STEP = 4000;
const LONGEST_TITLE = 300;
const SHORTEST_STEP = 120;
const SUMMARY_LENGTH = 140;
const READS_AT_ONCE = 32;

export interface GridItem {
  id: string;
  cls: string;
  summary: string;
  /** For each group: the mean score, `void` when no cell counts, or null when none has finished. */
  scores: (number | 'void' | null)[];
}

export interface GridData {
  run: string;
  groups: string[];
  items: GridItem[];
}

/** What the page reads only when an item is opened. */
export interface ItemDetail {
  prompt: string;
  /** For each group, its repetitions. */
  cells: CellView[][];
}

export interface PageData {
  grid: GridData;
  details: ItemDetail[];
}

function cut(text: string, length: number): string {
  if (text.length <= length) return printable(text);
  return `${printable(text.slice(0, length))}… [${text.length - length} more characters]`;
}

function withinBudget(view: CellView, budget: number): CellView {
  const fit = (passages: CellPassage[], longest: number) => {
    const length = Math.min(longest, Math.floor(budget / 2 / passages.length));
    return passages.map(({ title, text }) => ({ title: cut(title, LONGEST_TITLE), text: cut(text, length) }));
  };

  const steps = view.steps.slice(0, Math.max(1, Math.floor(budget / 2 / SHORTEST_STEP)));
  const rest = view.steps.length - steps.length;
  return {
    ...view,
    facts: view.facts.map(([name, value]) => [name, cut(value, LONGEST_STEP)]),
    passages: fit(view.passages, LONGEST_PASSAGE),
    steps: [...fit(steps, LONGEST_STEP), ...(rest > 0 ? [{ title: `${rest} more steps`, text: '' }] : [])],
  };
}

export async function readPageData(run: RunStore, { plan, rows }: RunData): Promise<PageData> {
  const groups = groupCells(plan, rows);
  const labelOf = labeller(groups);
  const rowsOf = (item: string) => groups.map(({ byItem }) => byItem.get(item) ?? []);
  const budget = PAGE_BUDGET / Math.max(1, rows.length);
  const inTurn = pLimit(READS_AT_ONCE);
  const read = (row: Row) => inTurn(async () => withinBudget(viewOf(await readCell(run, row)), budget));

  const items = plan.items.map(({ id, cls, label, prompt }) => ({
    id: printable(id),
    cls: printable(cls),
    summary: printable((label ?? prompt).slice(0, SUMMARY_LENGTH)),
    scores: rowsOf(id).map((cells) =>
      cells.length === 0 ? null : (meanOrNull(cells.map(countedScore)) ?? ('void' as const)),
    ),
  }));
  const details = plan.items.map(async ({ id, prompt }) => ({
    prompt: cut(prompt, Math.min(LONGEST_PASSAGE, Math.floor(budget))),
    cells: await Promise.all(rowsOf(id).map((cells) => Promise.all(cells.map(read)))),
  }));

  return {
    grid: { run: plan.id, groups: groups.map(({ name }) => printable(labelOf(name))), items },
    details: await Promise.all(details),
  };
}
