import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { logCost, logTraceEvent } from '../../../lib/results/canary/logs.js';
import { scratchFolder } from '../../support/scratch.js';

const entry = (run_id: string, total_cost_usd = 0) => ({
  run_id,
  date: '',
  tier: 'quick',
  pass_rate: 1,
  avg_score: 1,
  total_cost_usd,
});
const read = (folder: string, name: string) => readFileSync(join(folder, name), 'utf8');

test('runs that finish together each get one entry, which a later finish replaces', async () => {
  const folder = scratchFolder();
  await Promise.all(['a', 'b', 'c', 'a'].map((run) => logCost(folder, entry(run))));
  await logCost(folder, entry('b', 2));

  const entries = JSON.parse(read(folder, 'cost-log.json')) as ReturnType<typeof entry>[];
  expect(entries.map(({ run_id, total_cost_usd }) => `${run_id} ${total_cost_usd}`).sort()).toEqual([
    'a 0',
    'b 2',
    'c 0',
  ]);
});

test('what is already in a log is never lost, even when it cannot be read', async () => {
  const folder = scratchFolder({ 'cost-log.json': '[{"run_id": ', 'trace-log.jsonl': '{"torn' });

  await expect(logCost(folder, entry('a'))).rejects.toThrow(/cost-log\.json {2}this is not a JSON array/);
  expect(read(folder, 'cost-log.json')).toBe('[{"run_id": ');

  await logTraceEvent(folder, { event: 'benchmark_result', ts: '', run_id: 'a', data: {} });
  expect(read(folder, 'trace-log.jsonl')).toMatch(/^\{"torn\n\{.*"run_id":"a".*\}\n$/);
});
