import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Model } from '../lib/domain/model.js';
import { toNano } from '../lib/domain/money.js';
import { openGateway } from '../lib/runtime/gateway/gateway.js';
import { Budget } from '../lib/storage/runs/budget.js';
import { Leases } from '../lib/storage/runs/leases.js';
import { RunStore } from '../lib/storage/runs/run-store.js';
import { folderStore } from '../lib/storage/store/folder-store.js';
import { startProvider } from '../test/support/provider.js';
import { median, repeat, type Figure } from './figure.js';

const PAIRS = 7;
const STREAM_MS = 2000;
/** About what Claude Code sends a few turns into a question. */
const PROMPT_BYTES = 100_000;
const BODY = JSON.stringify({
  model: 'scripted',
  stream: true,
  max_tokens: 32_000,
  messages: [{ role: 'user', content: 'word '.repeat(PROMPT_BYTES / 5) }],
});

async function timeCall(baseUrl: string): Promise<number> {
  const startedAt = performance.now();
  const response = await fetch(`${baseUrl}/v1/messages`, { method: 'POST', body: BODY });
  const text = await response.text();

  if (!text.includes('message_stop')) throw new Error(`The call failed: ${text}`);
  return performance.now() - startedAt;
}

/** Times a streamed two-second call directly and through a new gateway with a real ledger, in turns. */
export async function measureGateway(): Promise<Figure[]> {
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
    const gateway = await openGateway({ models: [model], maxOutputTokens: 32_000, account, env: {} });
    const through = await timeCall(gateway.baseUrl(gateway.port ?? 0)).finally(() => gateway.close());
    return { direct, through };
  }

  try {
    await run.ledger.setCap(toNano(100));
    // The first pair loads code and opens connections, which a worker does once.
    await timePair();

    const timed = await repeat(PAIRS, timePair);
    const ms = (way: 'through' | 'direct') => `${median(timed.map((pair) => pair[way])).toFixed(0)} ms`;
    return [
      {
        name: 'A streamed 2 s call through the gateway, over direct',
        samples: timed.map(({ direct, through }) => through / direct),
        unit: '×',
        target: { atMost: 1.01 },
        detail: `${ms('through')} against ${ms('direct')}`,
      },
    ];
  } finally {
    await provider.close();
    await rm(stateDir, { recursive: true, force: true });
  }
}
