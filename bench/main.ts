/** Prints the benchmarks that are named, or all but the long ones, as a table. It exits 1 on a missed target. */
import { parseArgs } from 'node:util';
import { suggest } from '../lib/base/input-error.js';
import { measureBm25 } from './bm25.js';
import { measureIsolation, measureOverhead, measureSleepers } from './cells.js';
import { measureContext } from './context.js';
import { measureContainer, measureEnvironment } from './environment.js';
import { isMet, TABLE_HEAD, tableRow, type Figure } from './figure.js';
import { measureFingerprint } from './fingerprint.js';
import { measureGateway } from './gateway.js';
import { measureMachines } from './machines.js';
import { measureAgreement } from './peers/agreement.js';
import { measurePeers } from './peers/side-by-side.js';
import { measureReport } from './report.js';
import { measureScale } from './scale.js';
import { measureColdStart, measureCommands } from './start-up.js';
import { measureStorage, measureStorageScale } from './storage.js';
import { measureTasks } from './tasks.js';
import { measureViewer } from './viewer.js';

/** These run only when they are named. */
const LONG = ['scale', 'machines', 'storage-scale', 'container', 'context', 'tasks', 'peers', 'harbor'];

const BENCHMARKS: Record<string, (samples: number) => Promise<Figure[]> | AsyncIterable<Figure>> = {
  overhead: measureOverhead,
  sleepers: measureSleepers,
  isolation: measureIsolation,
  cold: measureColdStart,
  commands: measureCommands,
  gateway: measureGateway,
  report: measureReport,
  viewer: measureViewer,
  bm25: measureBm25,
  fingerprint: measureFingerprint,
  environment: measureEnvironment,
  container: measureContainer,
  context: (samples) => measureContext(samples, values.clone),
  tasks: () => measureTasks(values.clone ?? [], Number(values.tasks), values.controls),
  peers: measurePeers,
  harbor: () => measureAgreement(values.clone ?? []),
  storage: measureStorage,
  'storage-scale': measureStorageScale,
  scale: (samples) => measureScale(samples, Number(values.thousands)),
  machines: measureMachines,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    samples: { type: 'string', default: '3' },
    thousands: { type: 'string', default: '10' },
    tasks: { type: 'string', default: '100' },
    controls: { type: 'boolean', default: false },
    clone: { type: 'string', multiple: true },
  },
});
const names =
  positionals.length > 0 ? positionals : Object.keys(BENCHMARKS).filter((name) => !LONG.includes(name));

const chosen = names.map((name) => {
  const measure = BENCHMARKS[name];
  if (measure) return measure;
  throw new Error(`Unknown benchmark "${name}". ${suggest(name, Object.keys(BENCHMARKS), 'benchmarks')}`);
});

console.log(TABLE_HEAD);
for (const measure of chosen) {
  for await (const figure of await measure(Number(values.samples))) {
    console.log(tableRow(figure));
    if (!isMet(figure)) process.exitCode = 1;
  }
}
