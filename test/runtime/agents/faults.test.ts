import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { CapReached, type SpendingAccount } from '../../../lib/domain/spending-account.js';
import { attempt, unlimitedAccount, nodeAgent, turns } from '../../support/attempt.js';

const api = { kind: 'api' };
const failingAccount = (error: Error): SpendingAccount => ({ reserve: () => Promise.reject(error) });

/** A command agent that makes one model call and then does `after`. */
function caller(after: string) {
  return nodeAgent(`
    const body = { model: 'scripted-model', max_tokens: 50, stream: true, messages: [], tools: [{ name: 'mine' }] };
    const url = process.env.ANTHROPIC_BASE_URL + '/v1/messages';
    await fetch(url, { method: 'POST', body: JSON.stringify(body) }).then((reply) => reply.text()).catch(() => '');
    ${after}`);
}

describe("a fault that is not the agent's", () => {
  test('halts the cell at the cap, even when the agent shrugs it off and prints something', async () => {
    const account = failingAccount(new CapReached('The cap is reached.'));
    const { outcome, observation } = await attempt({ agent: caller('console.log("Sorry.")'), account });

    expect([outcome, observation.answer, observation.error]).toEqual(['halted', null, 'The cap is reached.']);
  });

  test.each([
    ['auth', { status: 401 }],
    ['quota', { status: 429, body: { error: { code: 'insufficient_quota', message: 'Quota exceeded.' } } }],
  ])('stops the run when the provider reports %s', async (expected, error) => {
    const { outcome, stop } = await attempt({ agent: api, api: 'openai-chat', script: turns({ error }) });

    expect([outcome, stop]).toEqual(['api_error', expected]);
  });

  test('is thrown when the ledger cannot be written', async () => {
    await expect(attempt({ agent: api, account: failingAccount(new Error('disk full')) })).rejects.toThrow(
      'disk full',
    );
  });

  test.each([
    ['exits with an error', 'process.exit(1)', { error: { status: 400 } }],
    ['prints nothing', '', { broken: true }],
    ['prints the error as its answer', 'console.log("It failed.")', { error: { status: 400 } }],
  ])('voids the cell of a command that %s after its call failed', async (_, after, turn) => {
    const { outcome, stop } = await attempt({ agent: caller(after), script: turns(turn) });

    expect([outcome, stop]).toEqual(['api_error', null]);
  });

  test('is not blamed for a command that fails after a good call', async () => {
    const { outcome, observation } = await attempt({ agent: caller('process.exit(1)') });

    expect(outcome).toBe('no_result');
    expect(observation).toMatchObject({
      tool_audit: 'observed',
      available_tools: ['mine'],
      token_source: 'gateway',
    });
  });

  test('is not blamed for a time limit that cuts a call short, whose tokens are then unknown', async () => {
    const script = turns({ text: 'Late.', delayMs: 60_000 });
    const { outcome, observation } = await attempt({ agent: api, script, arm: { timeoutMs: 2000 } });

    expect([outcome, observation.usage, observation.token_source]).toEqual(['timeout', null, 'unmeasured']);
  });

  test('costs the agent no time while its call waits for money', async () => {
    const account: SpendingAccount = {
      reserve: (...request) => sleep(3000).then(() => unlimitedAccount.reserve(...request)),
    };
    const { outcome, observation } = await attempt({ agent: api, account, arm: { timeoutMs: 2800 } });

    expect(outcome).toBe('ok');
    expect(observation.wall_s).toBeLessThan(2.8);
  });
});

describe('a stalled host', () => {
  /** Blocks this process for two seconds, as starvation or sleep would, while the agent runs on. */
  function stall(): string {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000);
    return 'Late.';
  }

  test('voids a timeout, but keeps an answer that was finished meanwhile', async () => {
    const arm = { timeoutMs: 1900 };
    const hanging = await attempt({ agent: caller('setInterval(() => {}, 1000)'), script: stall, arm });
    const finishing = await attempt({
      agent: nodeAgent(`
        const url = process.env.ANTHROPIC_BASE_URL + '/mcp/idx';
        fetch(url);
        setTimeout(() => { console.log('Done.'); process.exit(0); }, 700);`),
      serveBackend: (_server, _request, response) => Promise.resolve(void response.end(stall())),
      arm,
    });

    expect(hanging.outcome).toBe('host_stalled');
    expect(finishing).toMatchObject({ outcome: 'ok', observation: { answer: 'Done.', wall_s: null } });
  });
});
