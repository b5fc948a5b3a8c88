import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/input-error.js';
import { groupBy, known, sortedBy } from '../../base/lists.js';
import { buildReport, type Report } from '../../results/analysis/report.js';
import { trend } from '../../results/report/charts/trend.js';
import { withLabels } from '../../results/report/labels.js';
import { ADVICE_TONES } from '../../results/report/lead.js';
import type { ListedRun, RunsPage } from '../../results/report/page/data.js';
import { pageChart } from '../../results/report/page/results-page.js';
import { countAmendments } from '../../results/report/page/saved-page.js';
import { isBeingDeleted } from '../../storage/runs/deletion.js';
import type { RunStore } from '../../storage/runs/run-store.js';
import { runsIn } from '../../storage/runs/runs.js';
import type { FollowedRuns } from './followed-runs.js';
import { isIdle } from './idle.js';

/** A request waits this long for runs to be read, and then gives those that are. */
const PATIENCE_MS = 700;
const MOST_TRENDS = 4;

/** Null for a run that has no plan yet, or is being deleted. */
type Entry = ListedRun | RunsPage['damaged'][number] | null;

function listed(report: Report, isIdle: boolean): ListedRun {
  const { id, status, set, created_at, finished, planned, cost_usd } = report.run;

  return {
    id,
    status,
    set,
    created_at,
    finished,
    planned,
    cost_usd,
    isIdle,
    decisions: withLabels(report).decisions.map(({ advice, reason }) => ({
      advice,
      tone: ADVICE_TONES[advice],
      reason,
    })),
    scores: report.groups.flatMap(({ name, metrics }) =>
      known([metrics.score?.mean]).map((mean) => ({ group: name, mean })),
    ),
  };
}

/** Changes whenever the run's entry would, and needs none of its rows. Null while the run is being worked on. */
async function restingStamp(run: RunStore): Promise<string | null> {
  const state = await run.state();
  if (state.status === 'running' && !(await isIdle(run, state))) return null;

  const [rows, amendments] = await Promise.all([run.store.list(run.key('rows')), countAmendments(run)]);
  return JSON.stringify([state, rows.length, amendments]);
}

/** Every run with its decisions. Each is read once, and again when it has changed. */
export class Listing {
  private readonly entries = new Map<string, { stamp: string | null; entry: Entry }>();
  private updating: Promise<void> | undefined;

  constructor(
    private readonly followed: FollowedRuns,
    private readonly project: string,
  ) {}

  async page(): Promise<RunsPage> {
    const stored = await runsIn(this.followed.storage);
    this.updating ??= this.update(stored).finally(() => (this.updating = undefined));
    await Promise.race([this.updating, sleep(PATIENCE_MS)]);

    const entries = known(stored.map(({ id }) => this.entries.get(id)?.entry));
    const runs = sortedBy(
      entries.filter((entry) => 'status' in entry),
      (run) => run.created_at,
    ).reverse();
    const trends = [...groupBy(runs, ({ set }) => set)].map(([set, own]) =>
      trend(
        set,
        own.toReversed().map(({ id, created_at: createdAt, scores }) => ({ id, createdAt, scores })),
      ),
    );

    return {
      project: this.project,
      runs,
      damaged: entries.filter((entry) => 'error' in entry),
      unread: stored.filter(({ id }) => !this.entries.has(id)).length,
      charts: known(trends).slice(0, MOST_TRENDS).map(pageChart),
    };
  }

  /** Ids that Assay gives begin with the date, so the newest runs are read first. */
  private async update(runs: RunStore[]): Promise<void> {
    for (const run of runs.toSorted((a, b) => b.id.localeCompare(a.id))) {
      // If this fails, so does `read`, whose error is shown.
      const stamp = await restingStamp(run).catch(() => null);
      const before = this.entries.get(run.id);
      const isListed = before?.entry && 'status' in before.entry;
      if (isListed && stamp !== null && before.stamp === stamp) continue;

      const entry = await this.read(run, stamp !== null).catch((error: unknown) => ({
        id: run.id,
        error: messageOf(error),
      }));
      this.entries.set(run.id, { stamp, entry });
    }
  }

  private async read(run: RunStore, isResting: boolean): Promise<Entry> {
    if ((await isBeingDeleted(run)) || !(await run.findPlan())) return null;

    const { followed } = this;
    if (!isResting) return listed((await followed.get(run.id)).results().report, false);

    // A run that nothing works on is not kept in memory only to be listed.
    const data = followed.isRead(run.id) ? (await followed.get(run.id)).data() : await run.read();
    return listed(buildReport(data), data.state.status === 'running');
  }
}
