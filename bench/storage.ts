import { difference } from 'es-toolkit';
import { diskOf, fingerprintsUnder, LongConversations } from '../test/support/long-conversations.js';
import { startProvider } from '../test/support/provider.js';
import { BARE, KEY_ENV } from '../test/support/samples.js';
import { median, repeat, secondsFor, type Figure } from './figure.js';
import { withProject } from './project.js';

const CELLS = 40;
const CALLS = 75;

async function measureRun(cells: number) {
  const conversations = new LongConversations(cells, CALLS);
  const provider = await startProvider(conversations.script);

  const measuring = withProject(
    conversations.files(provider),
    async (cli) => {
      const seconds = await secondsFor(() =>
        cli.ok('run', '--run-id', 'long', '--yes', '--budget', '10000', ...BARE),
      );
      const finishing = (Date.now() - conversations.lastReplyAt) / 1000;
      const isWhole = cli.rows('long').filter(({ score }) => score === 1).length === cells;
      if (!isWhole || cli.spend('long').length !== cells * CALLS)
        throw new Error('The run lost cells or calls.');

      const before = fingerprintsUnder(cli.runFile('long'));
      const resuming = await secondsFor(() => cli.ok('resume', 'long'));
      const rewritten = difference(fingerprintsUnder(cli.runFile('long')), before).length;

      const { store, trace } = diskOf(cli.runFile('long'));
      return {
        seconds,
        finishing,
        resuming,
        rewritten,
        store,
        trace,
        disk: store + trace,
        text: conversations.bytes,
      };
    },
    KEY_ENV,
  );
  return measuring.finally(() => provider.close());
}

type Measured = Awaited<ReturnType<typeof measureRun>>;

const megabytes = (runs: Measured[], key: keyof Measured) =>
  `${(median(runs.map((run) => run[key])) / 1e6).toFixed(1)} MB`;
const seconds = (runs: Measured[]) => `${median(runs.map((run) => run.seconds)).toFixed(0)} s`;

/** Whole runs of 40 cells, each with 75 calls that grow past 400 KB. */
export async function measureStorage(samples: number): Promise<Figure[]> {
  const runs = await repeat(samples, () => measureRun(CELLS));
  const of = (key: keyof Measured) => runs.map((run) => run[key]);

  return [
    {
      name: 'The disk of 40 long cells, without the trace, over their conversations',
      samples: runs.map(({ store, text }) => store / text),
      unit: '×',
      target: { atMost: 3 },
      detail: `${megabytes(runs, 'store')} against ${megabytes(runs, 'text')}; the trace is ${megabytes(runs, 'trace')}`,
    },
    {
      name: "From the model's last reply to the printed report",
      samples: of('finishing'),
      unit: ' s',
      target: { atMost: 5 },
      detail: `of a run of ${seconds(runs)}`,
    },
    { name: 'A resume with nothing to do', samples: of('resuming'), unit: ' s' },
    { name: 'The files that it rewrites', samples: of('rewritten'), unit: '', target: { atMost: 0 } },
  ];
}

/** Such runs of 40 and of 400 cells, in turns. */
export async function measureStorageScale(samples: number): Promise<Figure[]> {
  const pairs = await repeat(samples, async () => ({
    short: await measureRun(CELLS),
    long: await measureRun(10 * CELLS),
  }));
  const [short, long] = [pairs.map((pair) => pair.short), pairs.map((pair) => pair.long)];

  const ratio = (name: string, key: keyof Measured, detail: string): Figure => ({
    name: `${name} of 400 long cells, over that of 40`,
    samples: pairs.map((pair) => pair.long[key] / pair.short[key]),
    unit: '×',
    target: { atMost: 12 },
    detail,
  });
  const finishing = (runs: Measured[]) => `${median(runs.map((run) => run.finishing)).toFixed(1)} s`;

  return [
    ratio('The time', 'seconds', `${seconds(long)} against ${seconds(short)}`),
    ratio('The time to finish', 'finishing', `${finishing(long)} against ${finishing(short)}`),
    ratio('The disk', 'disk', `${megabytes(long, 'disk')} against ${megabytes(short, 'disk')}`),
    ratio(
      'The disk without the trace',
      'store',
      `${megabytes(long, 'store')} against ${megabytes(short, 'store')}`,
    ),
  ];
}
