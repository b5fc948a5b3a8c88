import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { escapedPaths } from '../../../lib/runtime/agents/audit/paths.js';
import type { ToolStep } from '../../../lib/runtime/agents/stream/reading.js';
import { attempt, SEARCH_TOOL } from '../../support/attempt.js';
import { scratchFolder } from '../../support/scratch.js';
import { standIn } from '../../support/stand-in.js';

const RESULT = JSON.stringify({ type: 'result', subtype: 'success', is_error: false, result: 'Found.' });
const FAILURE = JSON.stringify({ type: 'result', subtype: 'success', is_error: true, result: 'No reply.' });

/** A CLI that sends one model call for each list of tools, and then answers. */
function offering(lists: string[][], ending = RESULT) {
  const program = `
    for (const names of ${JSON.stringify(lists)}) {
      const body = { model: 'scripted-model', max_tokens: 9, messages: [], tools: names.map((name) => ({ name })) };
      await (await fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', body: JSON.stringify(body) })).text();
    }
    console.log(${JSON.stringify(ending)});`;
  return standIn('claude', 'exec node "$HERE/agent.mjs"', { 'agent.mjs': program });
}

describe('the wire audit', () => {
  const granted = ['Read', SEARCH_TOOL];

  test.each([
    [
      'a later call offers a tool beyond the grant',
      [granted, [...granted, 'WebFetch']],
      'tool_escape',
      /WebFetch/,
    ],
    ['the first call goes without its backend', [['Read'], granted], 'tools_missing', /mcp__idx__search/],
    ['no call offers any tool', [[]], 'tools_missing', /Read and mcp__idx__search/],
  ])('voids a cell when %s', async (_, lists, expected, reason) => {
    const { outcome, observation } = await attempt({ agent: offering(lists), arm: { tools: granted } });

    expect([outcome, observation.error]).toEqual([expected, expect.stringMatching(reason)]);
  });

  test('passes a side call that offers no tools', async () => {
    const { outcome } = await attempt({ agent: offering([granted, [], granted]), arm: { tools: granted } });

    expect(outcome).toBe('ok');
  });
});

describe('a CLI', () => {
  test('that prints its result and never exits is ended, and its answer and time are kept', async () => {
    const { observation } = await attempt({ agent: standIn('claude', `echo '${RESULT}'; sleep 600`) });

    expect(observation.answer).toBe('Found.');
    expect(observation.wall_s).toBeLessThan(3);
  });

  test("that reports an empty reply as the provider's error has failed, as it would in any other CLI", async () => {
    const { outcome } = await attempt({
      agent: offering([[]], FAILURE),
      arm: { tools: [] },
      script: () => '',
    });

    expect(outcome).toBe('no_result');
  });

  test('that rejects its flags is not scored', async () => {
    const { outcome, observation } = await attempt({
      agent: standIn('claude', 'echo unknown option >&2; exit 1'),
    });

    expect([outcome, observation.error]).toEqual(['spawn_error', expect.stringContaining('unknown option')]);
  });
});

describe('the path audit', () => {
  const root = scratchFolder({ 'workspace/src/a.txt': '', 'home/notes': '', 'tmp/x': '', 'secret/key': '' });
  const folders = { workspace: join(root, 'workspace'), home: join(root, 'home'), tmp: join(root, 'tmp') };
  const key = join(root, 'secret/key');
  symlinkSync(key, join(folders.workspace, 'link'));

  const step = (tool: string, input: object, status: ToolStep['status'] = 'ok'): ToolStep => ({
    type: 'tool',
    tool,
    input,
    output: '',
    status,
  });
  const shell = (command: string) => step('Bash', { command });

  test.each<[string, ToolStep]>([
    ['an absolute path', step('Read', { file_path: key })],
    ['a way up', step('Grep', { path: '../secret' })],
    ['a link', step('Read', { filePath: 'link' })],
    ['a glob', step('Glob', { pattern: `${root}/secret/**` })],
    ['a new file', step('Edit', { paths: [join(root, 'secret/new')] })],
    ['a wrapped command', shell(`/bin/bash -lc 'cat "${key}"'`)],
    ['a change of folder', shell('cd src && cat ../../secret/key')],
    ['a wildcard', shell('cat ~/../secret/k*')],
    ['a search from the root', shell('find / -name key')],
    ['a command that then fails', step('Bash', { command: `cat ${key}; false` }, 'error')],
  ])('finds an escape through %s', (_, escape) => {
    expect(escapedPaths([escape], folders, [])).toHaveLength(1);
  });

  test('passes ordinary work', () => {
    const transcript = [
      step('Read', { file_path: key }, 'denied'),
      step('Grep', { pattern: key, path: 'src' }),
      step('mcp__idx__search', { path: '/' }),
      shell('grep -rn "/api/users" . 2>/dev/null | /usr/bin/sort > ~/notes; echo $((4 / 2))'),
      shell('grep -rn "//" src; grep -c "/" src/a.txt; grep "/.*/" src/a.txt'),
      shell('cat /Library/Developer/CommandLineTools/SDKs/MacOSX.sdk/usr/include/stdio.h'),
      shell('cd src'),
      shell('cd .. && ls'),
      shell(`echo ${'x'.repeat(5000)}/${'y/'.repeat(20_000)}`),
    ];

    expect(escapedPaths(transcript, folders, [])).toEqual([]);
  });
});
