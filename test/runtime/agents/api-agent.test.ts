import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import * as z from 'zod';
import type { JsonObject } from '../../../lib/base/json.js';
import { apiSchema } from '../../../lib/domain/model.js';
import type { Transcript } from '../../../lib/domain/transcript.js';
import { attempt, SEARCH_TOOL, serveTools, turns } from '../../support/attempt.js';
import { scratchFolder } from '../../support/scratch.js';

const agent = { kind: 'api' };
const EVERY_TOOL = ['Read', 'Glob', 'Grep', 'Bash', 'Write', 'Edit'];

const calling = (...calls: [string, JsonObject][]) => ({
  toolCalls: calls.map(([name, input]) => ({ name, input })),
});
const results = (transcript: Transcript) =>
  transcript.flatMap((step) => (step.type === 'tool' ? [`${step.status}: ${step.output}`] : []));

describe('the api agent', () => {
  test.each(apiSchema.options)('uses its tools over %s, and its tokens equal the bill', async (api) => {
    const tools = ['Read', 'Grep', SEARCH_TOOL];
    const usage = { input: 5754, cacheRead: 23_040, output: 20 };
    const script = turns(
      { ...calling(['Grep', { pattern: 'needle' }], [SEARCH_TOOL, { query: 'needle' }]), usage },
      { text: 'In src/a.txt.', model: 'another-model' },
    );
    const { observation, transcript, provider } = await attempt({
      agent,
      api,
      script,
      arm: { tools, effort: 'high' },
    });
    const { input, cacheRead, cacheWrite, output } = provider.bill;

    expect(results(transcript)).toEqual(['ok: src/a.txt:1:the needle is here', 'ok: some hits for needle']);
    expect(JSON.stringify(provider.requests[1]?.body)).toMatch(/(?=.*some hits for needle)(?=.*"high")/);
    expect(observation).toMatchObject({
      answer: 'In src/a.txt.',
      available_tools: tools,
      tools_executed: ['Grep', SEARCH_TOOL],
      tool_audit: 'audited',
      path_audit: 'audited',
      usage: { input, cacheRead, cacheWrite, output },
      num_turns: 2,
      model_served: 'scripted-model, another-model',
    });
  });

  test('writes, edits, lists, reads and runs in its workspace', async () => {
    const script = turns(
      calling(
        ['Write', { file_path: 'new/b.txt', content: 'one\ntwo\ntwo\n' }],
        ['Edit', { file_path: 'new/b.txt', old_string: 'two', new_string: '2' }],
        ['Edit', { file_path: 'new/b.txt', old_string: 'one', new_string: '$&' }],
        ['Glob', { pattern: '**/*.txt' }],
        ['Read', { file_path: 'new/b.txt', offset: 2, limit: 1 }],
        ['Bash', { command: 'sleep 600 & echo out; echo err >&2; exit 4' }],
        ['Grep', { pattern: '--(' }],
      ),
      '',
    );
    const { outcome, transcript, workspace } = await attempt({
      agent,
      script,
      produces: 'patch',
      arm: { tools: EVERY_TOOL },
    });

    expect(outcome).toBe('ok');
    expect(readFileSync(join(workspace, 'new/b.txt'), 'utf8')).toBe('$&\ntwo\ntwo\n');
    expect(results(transcript)).toEqual([
      'ok: Written.',
      expect.stringMatching(/^error: .*occurs 2 times/),
      'ok: Edited.',
      'ok: new/b.txt\nsrc/a.txt',
      'ok: 2\ttwo\n[1 more lines.]',
      'error: Exit code 4\nout\nerr\n',
      expect.stringMatching(/^error: .*regex/s),
    ]);
  });

  test('edits a file that is not UTF-8, and leaves its other bytes as they were', async () => {
    const script = turns(
      calling(
        ['Bash', { command: String.raw`printf 'caf\351 = 1\n' > old.txt` }],
        ['Edit', { file_path: 'old.txt', old_string: '1', new_string: '"→"' }],
        ['Edit', { file_path: 'old.txt', old_string: '→', new_string: '2' }],
      ),
      '',
    );
    const { workspace } = await attempt({ agent, script, produces: 'patch', arm: { tools: EVERY_TOOL } });

    expect(readFileSync(join(workspace, 'old.txt'), 'latin1')).toBe('café = "2"\n');
  });

  test('is denied files outside its workspace, through links too, and tools outside its grant', async () => {
    const outside = scratchFolder({ key: 'the answer key' });
    const link = `ln -s ${outside}/new link`;
    const script = turns(
      calling(
        ['Bash', { command: link }],
        ['Read', { file_path: join(outside, 'key') }],
        ['Grep', { pattern: 'key', path: '..' }],
        ['Write', { file_path: 'link', content: 'x' }],
        ['Glob', { pattern: '*' }],
      ),
      'Done.',
    );
    const { observation } = await attempt({
      agent,
      script,
      arm: { tools: ['Read', 'Grep', 'Bash', 'Write'] },
    });

    expect(observation).toMatchObject({
      tools_executed: ['Bash'],
      tools_denied: ['Read', 'Grep', 'Write', 'Glob'],
    });
    expect(existsSync(join(outside, 'new'))).toBe(false);
  });

  test('is void when its shell reads outside a copied workspace', async () => {
    const key = join(scratchFolder({ key: 'the answer key' }), 'key');
    const script = turns(calling(['Bash', { command: `cat ${key}` }]), 'Found it.');
    const { outcome, observation } = await attempt({ agent, script, arm: { tools: ['Bash'] } });

    expect([outcome, observation.error]).toEqual(['sandbox_escape', expect.stringContaining(key)]);
  });

  test('asks again when a reply breaks off', async () => {
    const { observation } = await attempt({ agent, script: turns({ text: 'Half', broken: true }, 'Whole.') });

    expect(observation).toMatchObject({ answer: 'Whole.', usage: null, num_turns: 1 });
  });

  test('has no answer when its last reply hits the output limit', async () => {
    const { outcome, observation } = await attempt({
      agent,
      script: turns({ text: 'Long', usage: { output: 9000 } }),
    });

    expect([outcome, observation.truncated_replies]).toEqual(['no_result', 1]);
    expect(observation.error).toContain('output limit');
  });

  test('is void, with nothing spent, when its backend cannot be reached', async () => {
    const { outcome, provider } = await attempt({
      agent,
      arm: { tools: [SEARCH_TOOL] },
      serveBackend: () => Promise.reject(new Error('down')),
    });

    expect([outcome, provider.bill.calls]).toEqual(['tools_missing', 0]);
  });

  test.each([true, false])(
    "reads the project's instructions only when the arm says so (%s)",
    async (instructions) => {
      const { provider } = await attempt({
        agent,
        files: { 'AGENTS.md': 'HOUSE_RULE' },
        arm: { instructions },
      });

      expect(provider.requests[0]?.system.includes('HOUSE_RULE')).toBe(instructions);
    },
  );

  test('is continued in the same conversation until it writes its answer file', async () => {
    const { observation, provider } = await attempt({
      agent: { kind: 'api', answer: 'file' },
      arm: { tools: [], continuationBudget: 1 },
      script({ index, body }) {
        const file_path = /\/[^ ]*answer\.md/.exec(JSON.stringify(body))?.[0];
        return index === 1 ? calling(['Write', { file_path, content: 'Filed.' }]) : 'Chatter.';
      },
    });

    expect(provider.requests[1]?.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user']);
    expect(observation).toMatchObject({
      answer: 'Filed.',
      num_turns: 3,
      usage: { output: provider.bill.output },
    });
  });
});

test('the retrieve agent answers with one deep search, and calls no model', async () => {
  const { observation, provider } = await attempt({
    agent: { kind: 'retrieve' },
    arm: { tools: ['Read', 'mcp__idx__*'] },
  });

  expect(observation).toMatchObject({
    answer: '64 hits for Where is the needle?',
    tools_executed: [SEARCH_TOOL],
  });
  expect(provider.requests).toEqual([]);
});

test.each([
  [['get_document', 'search_code'], 'search_code'],
  [['search_history', 'search'], 'search'],
])('of %j, the retrieve agent uses %s, whatever the server is called', async (names, chosen) => {
  const serveBackend = serveTools((mcp) => {
    for (const name of names) {
      mcp.registerTool(name, { inputSchema: { text: z.string() } }, () => ({
        content: [{ type: 'text', text: name }],
      }));
    }
  });
  const { observation } = await attempt({
    agent: { kind: 'retrieve' },
    arm: { tools: ['mcp__search__*'] },
    serveBackend,
  });

  expect(observation.answer).toBe(chosen);
});
