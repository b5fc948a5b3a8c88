/** What the viewer serves, by path. Every part of a path is checked against the store before it names anything. */
import { InputError } from '../../base/input-error.js';
import { compareRuns } from '../../results/analysis/compare-runs.js';
import { parseSide } from '../../results/report/browser/paths.js';
import { expectationsOf, readCell } from '../../results/report/cell-view.js';
import { cellPage } from '../../results/report/page/cell-page.js';
import type { CellPage, ItemPage, ResultsPage, RunUpdate } from '../../results/report/page/data.js';
import { comparisonPage } from '../../results/report/page/results-page.js';
import { savedPage } from '../../results/report/page/saved-page.js';
import { serialise } from '../../results/report/page/shell.js';
import { printable } from '../../results/report/printable.js';
import { RunStore, type Storage } from '../../storage/runs/run-store.js';
import { FollowedRuns } from './followed-runs.js';
import { Listing } from './listing.js';
import { LiveCells } from './live-cell.js';

/** The address of a workflow in the Temporal UI. Null while there is no UI. */
export type HistoryOf = (workflow: string) => Promise<string | null>;

export class NotFound extends InputError {}

export class ViewerApi {
  private readonly followed: FollowedRuns;
  private readonly listing: Listing;
  private readonly liveCells = new LiveCells();

  constructor(
    private readonly storage: Storage,
    project: string,
    private readonly historyOf: HistoryOf,
  ) {
    this.followed = new FollowedRuns(storage);
    this.listing = new Listing(this.followed, project);
  }

  /** The JSON at a path, whose parts have been decoded. */
  async read([root, run, kind, name, ...rest]: string[]): Promise<string> {
    if (root === 'runs' && run === undefined) return serialise(await this.listing.page());
    if (root === 'compare' && run && kind && name === undefined)
      return serialise(await this.comparison(run, kind));

    if (root === 'runs' && run && rest.length === 0) {
      if (kind === undefined) return this.runPage(run);
      if (kind === 'update' && name) return serialise(await this.update(run, Number(name)));
      if (kind === 'items' && name) return serialise(await this.item(run, name));
      if (kind === 'cells' && name) return serialise(await this.cell(run, name));
    }
    throw new NotFound('There is no such page.');
  }

  private async runPage(id: string): Promise<string> {
    const followed = this.followed.isRead(id) ? await this.followed.get(id) : undefined;
    if (followed?.hasResults) return followed.results().page;

    // Before the run has been read, the saved page may be behind. The front end finds that out, and asks again.
    const saved = await savedPage(new RunStore(this.storage, id));
    if (saved && (!followed || saved.stamp === followed.stamp)) return saved.json;
    return (followed ?? (await this.followed.get(id))).results().page;
  }

  private async update(id: string, after: number): Promise<RunUpdate> {
    const followed = await this.followed.get(id);
    const { stamp } = followed;
    return {
      stamp,
      cells: followed.cellsSince(after),
      progress: await followed.progress(),
      history: await this.historyOf(id),
    };
  }

  private async item(id: string, name: string): Promise<ItemPage> {
    const { plan } = await this.followed.get(id);
    const item = plan.items.find((each) => printable(each.id) === name);
    if (!item) throw new NotFound(`Run ${id} has no item "${name}".`);
    return { expected: expectationsOf(item) };
  }

  private async cell(id: string, cell: string): Promise<CellPage> {
    const followed = await this.followed.get(id);
    const place = followed.placeOf(cell);
    if (!place) throw new NotFound(`Run ${id} has no cell "${cell}".`);

    const row = await followed.rowOf(cell);
    const isRunning = (await followed.runningCells()).includes(cell);
    const page =
      row && !isRunning
        ? cellPage(await readCell(followed.run, row), followed.plan.items[place.item])
        : await this.liveCells.page(followed, cell, isRunning);
    const hasHistory = row ? row.workflow_run !== null : isRunning;
    return { ...page, history: hasHistory ? await this.historyOf(`${id}/${cell}`) : null };
  }

  private async comparison(first: string, second: string): Promise<ResultsPage> {
    const sides = [parseSide(first), parseSide(second)] as const;
    const [before, after] = [
      (await this.followed.get(sides[0].run)).data(),
      (await this.followed.get(sides[1].run)).data(),
    ];
    const groups = sides.flatMap(({ group }) => group ?? []);
    return comparisonPage(compareRuns(before, after, { groups }), before, after);
  }
}
