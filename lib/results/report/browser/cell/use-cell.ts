import type { CellPage, CellPlace, ItemPage } from '../../page/data.js';
import { cellPath, itemPath } from '../paths.js';
import { useResults } from '../results/context.js';
import { useData, type Loaded } from '../source.js';

const PAUSE_MS = 500;

/** A cell's page, which is followed while the cell runs, and again if it is reset. */
export function useCell({ cell, item, group, rep }: CellPlace): Loaded<CellPage> {
  const { page, items, running } = useResults();
  const result = items[item]?.cells[group]?.find((each) => each.rep === rep);

  return useData<CellPage>(cellPath(page.groups[group]?.run ?? '', cell), {
    pauseAfter: ({ isRunning }) => (isRunning ? PAUSE_MS : null),
    version: JSON.stringify([running.some((each) => each.cell === cell), result?.score, result?.seconds]),
  });
}

/** What an item's key expects, in the run of one of the groups. */
export function useExpected(item: number, group: number): ItemPage['expected'] {
  const { page, items } = useResults();
  return (
    useData<ItemPage>(itemPath(page.groups[group]?.run ?? '', items[item]?.id ?? '')).data?.expected ?? []
  );
}
