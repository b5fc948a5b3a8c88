import { maxBy, uniq } from 'es-toolkit';
import { groupBy, known } from '../lib/base/lists.js';
import { lastLines } from '../lib/base/last-lines.js';
import { shellWord } from '../lib/base/shell.js';
import { counted } from '../lib/base/wording.js';
import {
  generateTaskSet,
  type GeneratedSet,
  type SetOptions,
} from '../lib/operations/generate-tasks/generate-set.js';
import { isBroken, REASONS } from '../lib/operations/generate-tasks/reasons.js';
import { printable } from '../lib/results/report/printable.js';
import type { Project } from '../lib/storage/project/project.js';
import { LiveLine } from './live-line.js';
import { EXIT, note, print, printJson } from './terminal.js';

const OUTPUT_LINES = 8;
const LONGEST_LINE = 200;
const FEWEST_FOR_AN_ESTIMATE = 5;
/** The estimate is from this many tasks, since the first installs and a barren stretch of history do not recur. */
const RECENT_TASKS = 10;

function describeKept({ kept, present, folder }: GeneratedSet, wanted: number): string[] {
  const ofHistory = kept.filter(({ origin }) => origin === 'history').length;
  const parts = [`${ofHistory} from history`, counted(kept.length - ofHistory, 'planted bug')];
  const shortfall = `That is short of ${wanted}, and nothing is left to try. For more, cure a reason below, or write specs of your own there.`;

  return [
    `${folder} has ${counted(present + kept.length, 'task')}. New: ${parts.join(' and ')}.`,
    ...(present + kept.length < wanted ? [shortfall] : []),
  ];
}

function describeCure({ why, commit, subject, output }: GeneratedSet['dropped'][number]): string[] {
  const lines = lastLines(output ?? '', OUTPUT_LINES)
    .split('\n')
    .filter(Boolean)
    .map((line) => `  | ${line.slice(0, LONGEST_LINE)}`);
  return [
    '',
    `For "${REASONS[why].text}": ${REASONS[why].cure}`,
    ...(lines.length > 0 ? [`  ${commit.slice(0, 7)} ${subject}`, ...lines] : []),
  ];
}

/** One of the drops whose output ends in the commonest way. */
function commonest(drops: GeneratedSet['dropped']) {
  const alike = groupBy(drops, ({ output }) => lastLines(output ?? '', 1));
  return maxBy([...alike.values()], ({ length }) => length)?.[0];
}

function describeDropped({ present, kept, dropped }: GeneratedSet, wanted: number): string[] {
  const reasons = [...groupBy(dropped, ({ why }) => why)].sort(([, a], [, b]) => b.length - a.length);
  if (!reasons[0]) return [];

  // The commonest is often a lack of tests, and a broken environment is more worth curing.
  const broken = reasons.filter(([why]) => isBroken({ why })).slice(0, 1);
  const isFull = present + kept.length >= wanted;
  const cured = isFull || (kept.length === 0 && broken.length > 0) ? broken : uniq([reasons[0], ...broken]);
  return [
    '',
    'Dropped:',
    ...reasons.map(([why, { length }]) => `${String(length).padStart(6)}  ${REASONS[why].text}`),
    ...cured.flatMap(([, own]) => {
      const example = commonest(own);
      return example ? describeCure(example) : [];
    }),
  ];
}

/** `keptAt` has the minute at which each new task was made. */
function describeProgress(
  { present, kept, dropped }: GeneratedSet,
  wanted: number,
  keptAt: number[],
  minutes: number,
): string {
  const since = keptAt.at(-RECENT_TASKS - 1) ?? 0;
  const minutesEach = (minutes - since) / Math.min(keptAt.length, RECENT_TASKS);
  const left = Math.ceil(minutesEach * (wanted - present - kept.length));

  return known([
    `${present + kept.length} of ${counted(wanted, 'task')}`,
    `${dropped.length} dropped`,
    `${minutes.toFixed(1)} min`,
    kept.length >= FEWEST_FOR_AN_ESTIMATE ? `about ${left} min left` : null,
  ]).join(', ');
}

/** Makes the set under a line of progress, whose clock also runs while a slow test does. */
async function generateInSight(project: Project, options: Omit<SetOptions, 'onNote'>): Promise<GeneratedSet> {
  const line = new LiveLine();
  const started = Date.now();
  const minutesGone = () => (Date.now() - started) / 60_000;
  const keptAt: number[] = [];
  let show: (() => void) | undefined;

  const clock = setInterval(() => show?.(), 1000);
  process.once('SIGINT', () => {
    line.clear();
    note('Stopped. The tasks that were made are kept and can be run, and the same command goes on.');
    process.exit(EXIT.interrupted);
  });

  return generateTaskSet(project, {
    ...options,
    onNote(message) {
      line.clear();
      note(message);
    },
    onProgress(generated, [oldest]) {
      while (keptAt.length < generated.kept.length) keptAt.push(minutesGone());
      show = () => {
        const minutes = minutesGone();
        const progress = describeProgress(generated, options.tasks, keptAt, minutes);
        const state = [generated.kept.length, generated.dropped.length, Math.floor(minutes)].join();
        line.show(printable(oldest === undefined ? progress : `${progress}. Trying: ${oldest}`), state);
      };
    },
  }).finally(() => {
    clearInterval(clock);
    line.clear();
  });
}

/** `assay generate --tasks`. Gives the exit code. */
export async function generateSet(
  project: Project,
  options: Omit<SetOptions, 'onNote'>,
  { json, strict }: { json?: boolean; strict?: boolean },
): Promise<number> {
  const generated = await generateInSight(project, options);

  if (json) printJson(generated);
  else
    print(
      printable(
        [...describeKept(generated, options.tasks), ...describeDropped(generated, options.tasks)].join('\n'),
      ),
    );
  if (generated.present + generated.kept.length < (strict ? options.tasks : 1)) return EXIT.refused;

  const set =
    generated.set === project.config.defaults.set ? '' : ` --set ${shellWord(generated.set)} --arms native`;
  note(`\nNext: edit your set-up, and run: assay run${set} --against HEAD`);
  return EXIT.done;
}
