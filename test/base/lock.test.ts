import { mkdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, it, jest } from '@jest/globals';
import { withLock } from '../../lib/base/lock.js';
import { installProgram } from '../../lib/base/tool-cache.js';
import { logCost } from '../../lib/results/canary/logs.js';
import { withServiceLock } from '../../worker/service-file.js';
import { scratchFolder } from '../support/scratch.js';

const cache = process.env.ASSAY_CACHE_DIR;

afterEach(() => {
  jest.restoreAllMocks();
  process.env.ASSAY_CACHE_DIR = cache;
});

it('waits for as long as another command holds a lock, whichever lock it is', async () => {
  const folder = scratchFolder();
  process.env.ASSAY_CACHE_DIR = folder;
  const entry = { run_id: 'r', date: '', tier: 'quick', pass_rate: 1, avg_score: 1, total_cost_usd: 0 };
  const releases: (() => void)[] = [];
  const hold = () => new Promise<void>((release) => releases.push(release));
  const held = [
    withServiceLock(folder, hold),
    installProgram('tool', (prefix) => hold().then(() => mkdirSync(prefix))),
    withLock(join(folder, 'cost-log.json'), hold),
  ];
  while (releases.length < held.length) await sleep(5);

  // Short pauses are skipped, until the waiters have tried more often than a limit of some minutes would let them.
  const setTimer = setTimeout;
  const pauses = jest
    .spyOn(globalThis, 'setTimeout')
    .mockImplementation(((wake: () => void, ms: number) =>
      setTimer(wake, ms > 1000 ? ms : 0)) as typeof setTimeout);
  let ended = 0;
  const waiters = [
    withServiceLock(folder, () => Promise.resolve()),
    installProgram('tool', () => Promise.reject(new Error('It was installed twice.'))),
    logCost(folder, entry),
  ].map((waiter) => waiter.then(() => 'done', String).finally(() => ended++));
  while (pauses.mock.calls.length < 4000 && ended === 0) await sleep(20);
  const endedEarly = ended;

  for (const release of releases) release();
  await Promise.all(held);
  expect([endedEarly, await Promise.all(waiters)]).toEqual([0, ['done', 'done', 'done']]);
});

it('takes over the lock of a command that was killed', async () => {
  const file = join(scratchFolder(), 'file');
  mkdirSync(`${file}.lock`);
  utimesSync(`${file}.lock`, 0, 0);

  expect(await withLock(file, () => Promise.resolve('done'))).toBe('done');
});

it('says at once why a lock cannot be made', async () => {
  const file = join(scratchFolder(), 'missing', 'file');

  await expect(withLock(file, () => Promise.resolve())).rejects.toThrow(`Cannot lock ${file}: ENOENT`);
});

it('installs a program that no other account can replace, whatever the umask', async () => {
  process.env.ASSAY_CACHE_DIR = join(scratchFolder(), 'cache');
  const umask = process.umask(0);
  const program = await installProgram('tool', (prefix) => {
    mkdirSync(join(prefix, 'bin'), { recursive: true });
    writeFileSync(join(prefix, 'bin', 'tool'), '', { mode: 0o777 });
    return Promise.resolve();
  }).finally(() => process.umask(umask));

  const modes = ['.', '..', '../..', '../../..'].map((up) => statSync(join(program, up)).mode & 0o777);
  expect(modes).toEqual([0o755, 0o755, 0o755, 0o755]);
});
