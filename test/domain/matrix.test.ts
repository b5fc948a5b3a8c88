import { expect, it } from '@jest/globals';
import { madeUpRun, storeRun } from '../../bench/made-up-run.js';
import { toNano } from '../../lib/domain/money.js';
import { runTotalsOf } from '../../lib/storage/runs/totals.js';
import { scratchFolder } from '../support/scratch.js';

it('projects a cell whose cost is unknown at what the ledger charged for it, and not at nothing', async () => {
  const attempts = [{ attempt: 1, outcome: 'timeout' as const, error: null, wall_s: 1, cost_usd: 3 }];
  const data = madeUpRun({
    items: 2,
    arms: {
      grep: (item) =>
        item === 0 ? { score: 1, cost_usd: 1 } : { outcome: 'timeout', cost_usd: null, attempts },
    },
  });

  const { cellCost } = await runTotalsOf(await storeRun(scratchFolder(), data));

  expect(cellCost).toBe(toNano(2));
});
