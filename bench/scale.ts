import { connect, localTarget } from '../worker/connection.js';
import { peakMegabytes, scriptedFiles, timeRun } from './cells.js';
import type { Figure } from './figure.js';
import { withProject } from './project.js';

const ITEMS = 1000;

async function longestHistory(address: string): Promise<number> {
  const client = await connect(localTarget(address));
  let longest = 0;

  for await (const { historyLength } of client.workflow.list({ query: 'WorkflowType="matrix"' })) {
    longest = Math.max(longest, historyLength);
  }
  await client.connection.close();
  return longest;
}

function measureRun(reps: number) {
  return withProject(scriptedFiles(ITEMS), async (cli) => {
    const seconds = await timeRun(cli, 'long', '--reps', String(reps));
    const { address, worker } = cli.service();
    if (cli.rows('long').length !== ITEMS * reps) throw new Error('The run lost rows.');

    return {
      ms: (1000 * seconds) / (ITEMS * reps),
      megabytes: peakMegabytes(worker),
      events: await longestHistory(address),
    };
  });
}

/** One run of 1,000 cells and one of so many `thousands`, each on a new service. */
export async function measureScale(thousands: number): Promise<Figure[]> {
  const [short, long] = [await measureRun(1), await measureRun(thousands)];

  const ratio = (name: string, key: 'ms' | 'megabytes', unit: string): Figure => ({
    name: `${name} at ${thousands},000 cells, over that at 1,000`,
    samples: [long[key] / short[key]],
    unit: '×',
    target: { atMost: 1.2 },
    detail: `${long[key].toFixed(0)} ${unit} against ${short[key].toFixed(0)} ${unit}`,
  });

  return [
    ratio('Time for each cell', 'ms', 'ms'),
    ratio("The worker's peak memory", 'megabytes', 'MB'),
    {
      name: `The longest history at ${thousands},000 cells`,
      samples: [long.events],
      unit: ' events',
      target: { atMost: 10_000 },
    },
  ];
}
