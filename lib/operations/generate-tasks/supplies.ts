/** Where a set's tasks come from. Each supply ends early once too many candidates in a row have failed. */
import { InputError } from '../../base/input-error.js';
import { lastLines } from '../../base/last-lines.js';
import { roundRobin } from '../../base/lists.js';
import { printable } from '../../results/report/printable.js';
import type { DropLog } from './drop-log.js';
import { changesBefore } from './history/changes.js';
import { SHORT_HASH, slugOf, taskOfChange, type ChangeSettings } from './history/task.js';
import type { Module, Site } from './mutation/modules.js';
import { Planter } from './mutation/planter.js';
import { dropped, isBroken, REASONS, type Dropped } from './reasons.js';
import type { Made } from './trial.js';

export const origins = ['history', 'mutation'] as const;
export type Origin = (typeof origins)[number];

/** Something that may become a task. */
export interface Candidate {
  id: string;
  origin: Origin;
  commit: string;
  /** A change's subject, or a bug's function. */
  subject: string;
  attempt(): Promise<Made | Dropped>;
}

export interface SupplySettings extends ChangeSettings {
  head: string;
  log: DropLog;
  onNote: (message: string) => void;
}

const MOST_BROKEN_IN_A_ROW = 12;
/** Tests that hang cost minutes. */
const HANG_WEIGHT = 4;
const MOST_FRUITLESS_IN_A_MODULE = 8;
const MOST_FRUITLESS_IN_A_ROW = 40;

const weightOf = (result: Dropped) => (result.why === 'hangs' ? HANG_WEIGHT : Number(isBroken(result)));

const causeOf = ({ why, output }: Dropped) =>
  output ? `${REASONS[why].text}.\n${printable(lastLines(output, 3))}` : `${REASONS[why].text}.`;

/** Changes from the newest back, until the project no longer builds with the tools that are here. */
export async function* fromHistory(settings: SupplySettings): AsyncGenerator<Candidate> {
  const { bench, head, log, onNote } = settings;
  let broken = 0;
  let cause = '';

  for await (const change of changesBefore(bench.project.root, head)) {
    if (broken >= MOST_BROKEN_IN_A_ROW) {
      onNote(
        `The tests of several changes in a row could not be run, so ${change.hash.slice(0, SHORT_HASH)} and older ones are not tried. The last: ${cause}`,
      );
      return;
    }

    yield {
      id: slugOf(change),
      origin: 'history',
      commit: change.hash,
      subject: change.subject,
      async attempt() {
        const result = await log.unlessKnown(change.hash, () => taskOfChange(change, settings));
        broken = result.result === 'proved' || result.why === 'idle' ? 0 : broken + weightOf(result);
        if (result.result === 'dropped' && isBroken(result)) cause = causeOf(result);
        return result;
      },
    };
  }
}

/** Tries a function's bugs until one makes a task, or its tests prove impossible to run. */
async function plantIn(planter: Planter, module: Module, site: Site, { head, log }: SupplySettings) {
  let result: Made | Dropped = dropped('uncaught');

  for (const bug of site.bugs) {
    result = await log.unlessKnown([head, bug], () => planter.plant(module, site, bug));
    if (result.result === 'proved' || isBroken(result)) break;
  }
  return result;
}

/** One function of each module in turn, so that a small set covers the project. */
export async function* fromMutation(settings: SupplySettings): AsyncGenerator<Candidate> {
  const { bench, head: commit, onNote } = settings;
  const planter = await Planter.open(bench, commit, settings).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    onNote(`No bug can be planted: ${error.message}`);
  });
  if (!planter) return;
  if (planter.modules.length === 0)
    onNote(
      'No bug can be planted: no source file was found that has tests, and no copy among the dependencies.',
    );

  const fruitless = new Map<Module, number>();
  const streak = { broken: 0, fruitless: 0 };
  const sites = planter.modules.map((module) => module.sites.map((site) => ({ module, site })));

  function count(module: Module, result: Made | Dropped): void {
    if (result.result === 'proved') {
      fruitless.delete(module);
      streak.fruitless = 0;
      streak.broken = 0;
      return;
    }

    // A module whose tests cannot be run is given up at once.
    const misses = isBroken(result) ? MOST_FRUITLESS_IN_A_MODULE : 1;
    fruitless.set(module, (fruitless.get(module) ?? 0) + misses);
    streak.fruitless++;
    streak.broken = isBroken(result) ? streak.broken + weightOf(result) : 0;
  }

  for (const { module, site } of roundRobin(sites)) {
    if (streak.broken >= MOST_BROKEN_IN_A_ROW || streak.fruitless >= MOST_FRUITLESS_IN_A_ROW) return;
    if ((fruitless.get(module) ?? 0) >= MOST_FRUITLESS_IN_A_MODULE) continue;

    yield {
      id: site.id,
      origin: 'mutation',
      commit,
      subject: `${site.name} in ${module.path}`,
      async attempt() {
        const result = await plantIn(planter, module, site, settings);
        count(module, result);
        return result;
      },
    };
  }
}
