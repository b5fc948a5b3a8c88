import { utimesSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import {
  removeService,
  serviceFile,
  serviceReader,
  writeService,
  type Service,
} from '../../worker/service-file.js';
import { scratchFolder } from '../support/scratch.js';

const SERVICE: Service = {
  schema_version: 1,
  address: 'temporal.example:7233',
  ui: null,
  server: null,
  worker: 1,
  workers: [],
  pids: [1],
  fingerprint: 'build',
  keep: false,
};

it('shows a worker each change to the service file, even one that keeps its time of last use', async () => {
  const stateDir = scratchFolder();
  const readState = serviceReader(stateDir);

  for (const worker of [1, 2]) {
    await writeService(stateDir, { ...SERVICE, worker });
    utimesSync(serviceFile(stateDir), 5, 5);
    expect(await readState()).toEqual({ service: { ...SERVICE, worker }, usedAt: 5000 });
  }
  expect((await readState()).service).toBe((await readState()).service);

  await removeService(stateDir);
  expect(await readState()).toEqual({ service: null, usedAt: 0 });
});
