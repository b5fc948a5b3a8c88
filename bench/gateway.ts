import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import type { Model } from '../lib/domain/model.js';
import { toNano } from '../lib/domain/money.js';
import { openGateway } from '../lib/runtime/gateway/gateway.js';
import { Budget } from '../lib/storage/runs/budget.js';
import { Leases } from '../lib/storage/runs/leases.js';
import { RunStore } from '../lib/storage/runs/run-store.js';
import { folderStore } from '../lib/storage/store/folder-store.js';
import { startProvider } from '../test/support/provider.js';

const STREAM_MS = 2000;
/** About what Claude Code sends a few turns into a question. */
const PROMPT_BYTES = 100_000;
const BODY = JSON.stringify({
  model: 'scripted',
  stream: true,
  max_tokens: 32_000,
  messages: [{ role: 'user', content: 'word '.repeat(PROMPT_BYTES / 5) }],
});

export interface GatewayMeasurement {
  /** Medians. */
  directMs: number;
  throughMs: number;
  openMs: number;
  /** Through the gateway over direct, for each pair of calls. */
  ratios: number[];
}

async function timeCall(baseUrl: string): Promise<number> {
  const startedAt = performance.now();
  const response = await fetch(`${baseUrl}/v1/messages`, { method: 'POST', body: BODY });
  const text = await response.text();

  if (!text.includes('message_stop')) throw new Error(`The call failed: ${text}`);
  return performance.now() - startedAt;
}

/** Times a streamed two-second call directly and through a new gateway with a real ledger, in turns. */
export async function measureGateway(pairs = 7): Promise<GatewayMeasurement> {
  const stateDir = await mkdtemp(join(tmpdir(), 'assay-bench-'));
  const provider = await startProvider(() => ({ text: 'word '.repeat(400), streamMs: STREAM_MS }));
  const model: Model = {
    name: 'scripted',
    provider: { name: 'scripted', ...provider.config('anthropic') },
    apis: ['anthropic'],
    price: { input: 3, output: 15 },
  };

  const run = new RunStore({ store: folderStore(stateDir), stateDir }, 'bench');
  const account = new Budget(run, new Leases(run)).account({ cell: 'bench', attempt: 1, purpose: 'agent' });

  async function timePair() {
    const direct = await timeCall(provider.url);
    const startedAt = performance.now();
    const gateway = await openGateway({ models: [model], maxOutputTokens: 32_000, account, env: {} });
    const open = performance.now() - startedAt;
    const through = await timeCall(gateway.baseUrl(gateway.port ?? 0)).finally(() => gateway.close());
    return { direct, through, open };
  }

  try {
    await run.ledger.setCap(toNano(100));
    // The first pair loads code and opens connections, which a worker does once.
    await timePair();

    const timed = [];
    while (timed.length < pairs) timed.push(await timePair());
    return {
      directMs: median(timed.map(({ direct }) => direct)),
      throughMs: median(timed.map(({ through }) => through)),
      openMs: median(timed.map(({ open }) => open)),
      ratios: timed.map(({ direct, through }) => through / direct),
    };
  } finally {
    await provider.close();
    await rm(stateDir, { recursive: true, force: true });
  }
}
