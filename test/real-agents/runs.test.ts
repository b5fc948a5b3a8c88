import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { until } from '../support/cli.js';
import { CONFINED } from '../support/isolation.js';
import { testProject, testProvider } from '../support/project.js';
import type { ProviderRequest, Script } from '../support/provider.js';
import { scratchFolder } from '../support/scratch.js';
import { CLIS, NEEDLE_PROJECT, type Cli } from './clis.js';

const KEY = 'made-up-provider-key';
const PRICE = { input: 0, output: 100 };
const USAGE = { input: 100, cacheRead: 1000, output: 20, reasoning: 5 };
/** An unusual length, by which the test knows its own process. */
const NAP = `600.${process.pid}`;

const project = testProject(NEEDLE_PROJECT, { SCRIPTED_KEY: KEY });

/** Runs these arms on the CLI through `assay run`, against a provider of its own. */
async function run(cli: Cli, name: string, arms: object, script: Script, ...flags: string[]) {
  const provider = await testProvider(script, { key: KEY, price: PRICE });
  const id = `${cli.kind}-${name}`;
  const config = join(
    scratchFolder({
      'config.json': {
        defaults: { agents: [cli.kind], models: [cli.model], reps: 1, maxOutputTokens: 2000 },
        arms,
        providers: { scripted: provider.config(cli.api, 'SCRIPTED_KEY') },
        models: { [cli.model]: { provider: 'scripted', price: PRICE } },
        ...CONFINED,
      },
    }),
    'config.json',
  );

  const result = await project.assay(
    'run',
    '--config',
    config,
    '--run-id',
    id,
    '--no-judge',
    '--no-baseline',
    '--yes',
    ...flags,
  );
  return { ...result, provider, rows: project.rows(id) };
}

const namesIn = ({ tools }: ProviderRequest) => tools.map(({ name }) => name).sort();

/** The command lines of the processes that an agent was told to start, and that still run. */
function survivors(): string[] {
  const read = (pid: string, file: string) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, 'utf8');
    } catch {
      return '';
    }
  };
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => read(pid, 'cmdline')).filter((line) => line.includes(NAP));
}

describe.each(CLIS)('$kind, through assay run', (cli) => {
  test('is sent exactly the declared tools, uses them, and is counted as the provider bills', async () => {
    const [search = '', ...unremovable] = cli.backendTools('bm25');
    const arms = {
      grep: { allowedTools: ['Read', 'Glob', 'Grep'] },
      index: { backend: 'bm25', allowedTools: ['$backendTools'] },
    };
    const { exitCode, rows, provider } = await run(cli, 'arms', arms, (request) => {
      const result = request.messages.find((message) => message.role === 'tool');
      const call = namesIn(request).includes(search)
        ? { name: search, input: { query: 'needle' } }
        : cli.grep('needle');
      return result
        ? { text: /a\.txt/.test(result.text) ? 'src/a.txt' : result.text, usage: USAGE }
        : { toolCalls: [call], usage: USAGE };
    });

    const counted = {
      outcome: 'ok',
      error: null,
      score: 1,
      tool_audit: 'audited',
      token_source: 'gateway',
      isolation: CONFINED.sandbox.isolation,
    };
    const half = {
      in_tokens: provider.bill.inputTokens / 2,
      out_tokens: provider.bill.output / 2,
      cost_usd: provider.bill.usd / 2,
    };
    expect(rows.toSorted((a, b) => a.arm.localeCompare(b.arm))).toMatchObject([
      { arm: 'grep', ...counted, ...half },
      { arm: 'index', ...counted, ...half, tools_executed: ['mcp__bm25__search'] },
    ]);
    expect(new Set(provider.requests.map((request) => namesIn(request).join()))).toEqual(
      new Set([cli.searchTools.join(), [search, ...unremovable].sort().join()]),
    );
    expect([exitCode, provider.bill.calls]).toEqual([0, 4]);
  });

  test('stops at the cap, and at its time limit in the middle of a command, leaving no process', async () => {
    const allowedTools = ['Bash'];
    const detach = `setsid sleep ${NAP} >/dev/null 2>&1 &`;
    const spending = () => ({ toolCalls: [cli.shell(`${detach} echo started`)], usage: { output: 1500 } });
    const capped = await run(
      cli,
      'cap',
      { shell: { allowedTools } },
      spending,
      '--budget',
      '0.4',
      '--allow-partial',
    );

    expect(capped.rows).toMatchObject([
      { outcome: 'halted', score: null, tools_executed: expect.arrayContaining(['Bash']) },
    ]);
    // What is left after two calls goes on one with a lower limit, except where a thinking budget forbids that.
    const lowered = cli.kind === 'gemini' ? 0 : 1;
    expect([capped.exitCode, capped.provider.bill.calls, survivors()]).toEqual([2, 2 + lowered, []]);
    expect(capped.rows).toMatchObject([{ lowered_limits: lowered, truncated_replies: lowered }]);
    expect(capped.provider.bill.usd).toBeLessThanOrEqual(0.4);

    // The limit must outlast the CLI's start-up, which depends on the machine.
    const timeoutMs = Math.round(2000 + 2000 * (capped.rows[0]?.wall_s ?? 10));
    const waiting = () => ({ toolCalls: [cli.shell(`${detach} sleep ${NAP}`)] });
    const running = run(cli, 'timeout', { shell: { allowedTools, timeoutMs } }, waiting);
    await until(() => survivors().length >= 2);

    expect((await running).rows).toMatchObject([{ outcome: 'timeout', answer: null }]);
    expect(survivors()).toEqual([]);
  });
});
