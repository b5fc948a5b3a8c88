import { describe, expect, test } from '@jest/globals';
import { TestAccount } from '../runtime/gateway/rig.js';
import { startCloud } from '../runtime/models/providers/cloud-server.js';
import { attempt, turns } from '../support/attempt.js';
import { CONFINED } from '../support/isolation.js';
import { testProject } from '../support/project.js';
import { BARE } from '../support/samples.js';
import { CLIS, NEEDLE_PROJECT } from './clis.js';

describe.each(CLIS)('$kind', (cli) => {
  test('reserves for a later turn by what the one before was billed', async () => {
    const account = new TestAccount();
    const search = { toolCalls: [cli.grep('needle')], usage: { input: 100 } };
    const { outcome } = await attempt({
      agent: { kind: cli.kind },
      api: cli.api,
      model: cli.model,
      isolation: CONFINED.sandbox.isolation,
      prompt: `Where is the needle? ${'Please. '.repeat(10_000)}`,
      script: turns(search, search, search, 'In src/a.txt.'),
      account,
    });
    const [first = 0, ...later] = account.reserved;

    expect([outcome, later.length]).toEqual(['ok', 3]);
    expect(Math.max(...later)).toBeLessThan(first / 5);
  });
});

test('Claude Code sends Bedrock, through the gateway, no feature that it would not send there itself', async () => {
  const { url, requests } = await startCloud();
  const model = 'us.anthropic.claude-sonnet-4-6';
  const env = {
    CLAUDE_CODE_USE_BEDROCK: '1',
    AWS_REGION: 'us-east-1',
    AWS_BEARER_TOKEN_BEDROCK: 'made-up-key',
    ANTHROPIC_BEDROCK_BASE_URL: url,
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  const cli = testProject(NEEDLE_PROJECT, env);
  const lastCall = () =>
    JSON.parse(String(requests.findLast(({ path }) => path.endsWith('-stream'))?.body)) as {
      anthropic_beta?: string[];
    };

  await cli.ok(
    'run',
    '--run-id',
    'aws',
    '--models',
    model,
    '--arms',
    'grep',
    '--reps',
    '1',
    '--yes',
    ...BARE,
  );
  const relayed = lastCall();
  expect(cli.rows('aws')).toMatchObject([
    { outcome: 'ok', answer: 'From the cloud.', tool_audit: 'audited' },
  ]);

  const own = await attempt({ agent: { kind: 'claude', env }, model });
  expect([own.provider.requests, own.observation.answer]).toEqual([[], 'From the cloud.']);
  expect(lastCall().anthropic_beta).toEqual(expect.arrayContaining(relayed.anthropic_beta ?? []));
  expect(Object.keys(lastCall())).toEqual(expect.arrayContaining(Object.keys(relayed)));
});
