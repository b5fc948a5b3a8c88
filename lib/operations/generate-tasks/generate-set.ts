import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';
import { once } from 'es-toolkit';
import { contentKey } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import { isShallow, resolveCommit } from '../../base/repository.js';
import { MissingTool } from '../../runtime/environment/toolchains/find.js';
import type { CappedModel } from '../../sources/judge/capped-model.js';
import { hasSet } from '../../sources/questions/find-set.js';
import { readSpec, type SpecFields } from '../../sources/tasks/spec.js';
import { OWN_TASKS, specFilesIn } from '../../sources/tasks/tiers.js';
import type { Project } from '../../storage/project/project.js';
import { ensureStateDir } from '../../storage/runs/state-dir.js';
import { DropLog } from './drop-log.js';
import { dropped, REASONS, type Dropped, type Reason } from './reasons.js';
import type { CheckFields } from './runners/runner.js';
import { fromHistory, fromMutation, type Candidate, type Origin } from './supplies.js';
import { Workbench } from './workbench.js';

export interface SetOptions extends CheckFields {
  set: string;
  /** How many tasks the set is to have. */
  tasks: number;
  from: readonly Origin[];
  concurrency?: number;
  /** Tries again what was dropped before. */
  retry?: boolean;
  writer?: CappedModel;
  onNote: (message: string) => void;
  /** `trying` has the subjects of the changes and bugs that are being proved. */
  onProgress?: (generated: GeneratedSet, trying: string[]) => void;
}

type Entry = Omit<Candidate, 'attempt'>;

export interface GeneratedSet {
  schema_version: 1;
  set: string;
  folder: string;
  /** The tasks that the set had before. */
  present: number;
  kept: (Entry & { seconds: number })[];
  dropped: (Omit<Entry, 'id'> & { why: Reason; reason: string; output: string | null; seconds: number })[];
  /** The time that the test commands took, added up. */
  test_seconds: number;
  /** The time that installing dependencies and building took. */
  setup_seconds: number;
}

const SUPPLIES = { history: fromHistory, mutation: fromMutation };

/** A change that is picked onto another branch is the same task twice. */
const identityOf = ({ fail_to_pass: tests }: Partial<SpecFields>, body: string) => contentKey([tests, body]);

function checkName(project: Project, set: string): void {
  if (!/^\w[\w.-]*$/.test(set))
    throw new InputError(
      `--set: "${set}" cannot name a folder of ${OWN_TASKS}. Use letters, digits and hyphens.`,
    );
  if (hasSet(project, set))
    throw new InputError(
      `--set: a question set is named "${set}", and "assay run" would take that. Choose another name.`,
    );
}

/** Runs jobs side by side, but never more than there is room for. */
async function inParallel<Job>(
  jobs: AsyncIterable<Job>,
  room: () => number,
  run: (job: Job) => Promise<void>,
): Promise<void> {
  const running = new Set<Promise<void>>();

  try {
    for await (const job of jobs) {
      const started: Promise<void> = run(job).then(() => void running.delete(started));
      // A failure is thrown where it is waited for.
      started.catch(() => undefined);
      running.add(started);

      while (running.size > 0 && running.size >= room()) await Promise.race(running);
      if (room() <= 0) break;
    }
    await Promise.all(running);
  } finally {
    await Promise.allSettled(running);
  }
}

/** Adds proven tasks to a set until it has enough, or the repository has no more to give. */
export async function generateTaskSet(project: Project, options: SetOptions): Promise<GeneratedSet> {
  const { set, check, check_report: report, writer, onNote, concurrency = availableParallelism() } = options;
  checkName(project, set);

  const head = await resolveCommit(project.root, 'HEAD');
  const folder = join(project.root, OWN_TASKS, set);
  const specs = await Promise.all(specFilesIn(folder).map(readSpec));
  const taken = new Set(
    specs.flatMap(({ name, fields, body }) => [name, fields.solution_commit, identityOf(fields, body)]),
  );
  const generated: GeneratedSet = {
    schema_version: 1,
    set,
    folder: relative(project.root, folder),
    present: specs.length,
    kept: [],
    dropped: [],
    test_seconds: 0,
    setup_seconds: 0,
  };

  await ensureStateDir(project.stateDir);
  if (options.from.includes('history') && (await isShallow(project.root)))
    onNote('This clone is shallow. "git fetch --unshallow" gives it more changes to make tasks of.');

  const bench = new Workbench(project, onNote);
  const log = new DropLog(project, [check, report, writer?.name], options.retry);
  const wanted = () => options.tasks - generated.present - generated.kept.length;

  const trying = new Set<Candidate>();
  const showProgress = () =>
    options.onProgress?.(
      generated,
      [...trying].map(({ subject }) => subject),
    );
  // An old change may need a tool that the project has since given up, but no task can be run without today's.
  const checkTools = once(() =>
    bench.placeOf({ kind: 'commit', commit: head }).catch((error: unknown) => {
      if (error instanceof MissingTool || !(error instanceof InputError)) throw error;
    }),
  );

  async function take(candidate: Candidate): Promise<void> {
    const { id, origin, commit, subject } = candidate;
    if (taken.has(id) || (origin === 'history' && taken.has(commit))) return;
    taken.add(id);

    const started = performance.now();
    const seconds = () => Math.round(performance.now() - started) / 1000;
    const drop = ({ why, output }: Dropped) =>
      generated.dropped.push({
        origin,
        commit,
        subject,
        why,
        reason: REASONS[why].text,
        output,
        seconds: seconds(),
      });
    trying.add(candidate);
    showProgress();
    const made = await candidate.attempt().finally(() => trying.delete(candidate));
    if (made.result === 'dropped' && made.why === 'noSetup' && generated.kept.length === 0)
      await checkTools();

    if (made.result === 'dropped') drop(made);
    else if (taken.has(identityOf(made.fields, made.body))) drop(dropped('repeat'));
    else {
      taken.add(identityOf(made.fields, made.body));
      await bench.keep(folder, id, made, made.place);
      generated.kept.push({ id, origin, commit, subject, seconds: seconds() });
    }
    generated.test_seconds = Math.round(bench.testSeconds * 10) / 10;
    generated.setup_seconds = Math.round(bench.setupSeconds * 10) / 10;
    showProgress();
  }

  try {
    for (const origin of options.from) {
      const supply = SUPPLIES[origin]({ bench, head, log, onNote, check, check_report: report, writer });
      if (wanted() > 0) await inParallel(supply, () => Math.min(concurrency, wanted()), take);
    }
  } finally {
    await bench.close();
  }
  return generated;
}
