import { expect, test } from '@jest/globals';
import { Cli } from '../../support/cli.js';
import { testProvider } from '../../support/project.js';
import type { Turn } from '../../support/provider.js';
import { scratchFolder } from '../../support/scratch.js';

const price = { input: 3, output: 15 };
const TURNS: Record<string, Turn> = {
  honest: { text: 'ready', model: 'honest-20260101' },
  swapped: { text: 'ready', model: 'cheaper' },
  silent: { text: 'ready', omitUsage: true },
  retired: { error: { status: 404, message: 'No such model.' } },
};

async function start() {
  const provider = await testProvider(({ model }) => TURNS[model] ?? '', { price });
  const config = {
    defaults: { models: ['offline', 'unpriced'] },
    providers: { local: provider.config('openai-chat') },
    models: Object.fromEntries(Object.keys(TURNS).map((name) => [name, { price }])),
  };
  return { provider, cli: new Cli(scratchFolder({ 'assay/config.json': config }), scratchFolder()) };
}

test('it says which models answer, and as what', async () => {
  const { cli, provider } = await start();
  const { stdout, stderr, exitCode } = await cli.assay('models', '--yes', '--json');
  const result = JSON.parse(stdout) as { models: unknown[]; cost_usd: number };

  expect(result.models).toMatchObject([
    { model: 'offline', status: 'ok', cost_usd: 0 },
    { model: 'unpriced', status: 'failed', error: expect.stringContaining('no known price') },
    { model: 'honest', status: 'ok', model_served: 'honest-20260101' },
    { model: 'swapped', status: 'other', model_served: 'cheaper' },
    { model: 'silent', status: 'unmetered' },
    { model: 'retired', status: 'failed' },
  ]);
  expect(result.cost_usd).toBeGreaterThan(provider.bill.usd);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('No such model.')]);
});

test('it spends nothing without consent, or past its cap', async () => {
  const { cli, provider } = await start();
  const unasked = await cli.assay('models', '--models', 'honest');
  const capped = await cli.assay('models', '--models', 'honest', '--budget', '0.0001');

  expect(unasked).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Give --yes') });
  expect(capped).toMatchObject({
    stdout: expect.stringContaining('fails'),
    stderr: expect.stringContaining('Raise --budget'),
  });
  expect(provider.requests).toEqual([]);
});
