import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { isRunning, signalProcess } from '../../lib/base/processes.js';
import { connect, localTarget } from '../../worker/connection.js';
import { until } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';
import { startTemporalService } from '../support/temporal.js';

it.each([
  ['has just begun', 0],
  ['is waiting to be tried again', 300],
])('fails a call that %s when its connection closes, and does not crash', async (_, ms) => {
  const service = await startTemporalService(scratchFolder());
  const client = await connect(localTarget(service)).finally(() => signalProcess(service.server, 'SIGKILL'));
  await until(() => !isRunning(service.front));

  const call = client.workflowService.getSystemInfo({}).catch((error: unknown) => error);
  if (ms > 0) await sleep(ms);
  await client.connection.close();

  expect(await Promise.race([call, sleep(5000, 'never ended', { ref: false })])).toMatchObject({
    message: expect.stringContaining('UNAVAILABLE'),
  });
});
