import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Query, Tab } from '../../../../domain/viewer-routes.js';
import type { CellPlace, ResultsPage } from '../../page/data.js';
import type { IndexedItem } from './cell-index.js';

/** The run or comparison that is on show. */
export interface Results {
  page: ResultsPage;
  items: IndexedItem[];
  /** Of the groups. */
  labels: string[];
  running: CellPlace[];
  query: Query;
  link: (tab: Tab, query?: Query) => string;
}

export const ResultsContext = createContext<Results | null>(null);

export function useResults(): Results {
  const results = useContext(ResultsContext);
  if (!results) throw new Error('This belongs inside a ResultsView.');
  return results;
}

/** An item's cells in each group, with those that are running. */
export function placesOf({ items, running }: Results, item: number): CellPlace[][] {
  return (items[item]?.cells ?? []).map((finished, group) => {
    const begun = running.filter(
      (each) =>
        each.item === item && each.group === group && !finished.some(({ cell }) => cell === each.cell),
    );
    return [...finished, ...begun].sort((a, b) => a.rep - b.rep);
  });
}

/** Two runs that are compared may have cells of the same id, so only there is the run named. */
export function runOf({ page: { groups } }: Results, { group }: CellPlace): string | undefined {
  const run = groups[group]?.run;
  return run === groups[0]?.run ? undefined : run;
}

export function cellLink(results: Results, place: CellPlace, beside?: CellPlace): string {
  return results.link('cell', {
    id: place.cell,
    run: runOf(results, place),
    beside: beside?.cell,
    besideRun: beside && runOf(results, beside),
  });
}

export function cellName({ labels }: Results, { group, rep }: CellPlace): string {
  return `${labels[group] ?? ''}, repetition ${rep}`;
}
