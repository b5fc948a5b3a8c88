import { expect, test } from '@jest/globals';
import { capReach } from '../../../lib/engine/planner/cost/cap-reach.js';
import { planDifferences } from '../../../lib/engine/planner/differences.js';
import { commitRun, preflight } from '../../../lib/engine/planner/preflight.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { commit } from '../../support/scratch.js';
import { plan, repository } from './rig.js';

test('a changed plan is told to resume only a run that has work left, and shows no hash but the commit', async () => {
  const repo = repository();
  const check = async () => preflight(await openProject({ repo }), { runId: 'first' });
  const first = await check();
  await commitRun(first);
  commit(repo, { 'new.txt': 'new' });

  await expect(check()).rejects.toThrow(
    /its own:\n {2}commit was "\w+" and is now "\w+"\n {2}arm › grep › .* › snapshot changed\n.*"assay resume first"\.$/,
  );

  await first.run.setState('complete');
  await expect(check()).rejects.toThrow(/\nThat run is complete\. Give another --run-id\.$/);
});

test("a change to an item's time limit stops a resume", async () => {
  const stored = await plan(repository(), { limit: 1 });
  const limited = (minTimeoutMs: number) => ({
    ...stored,
    items: stored.items.map((item) => ({ ...item, minTimeoutMs })),
  });

  expect(planDifferences(limited(1000), limited(2000))).toEqual([
    'item › Q1 › minTimeoutMs was 1000 and is now 2000',
  ]);
});

test('a run with no cells has no figure for what its cap buys', async () => {
  const planned = await plan(repository());
  expect(capReach({ ...planned, items: [], groups: [], reps: 0 }, 0, 5)).toBeNull();
});
