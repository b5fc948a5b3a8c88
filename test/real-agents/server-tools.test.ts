import { expect, test } from '@jest/globals';
import { testProject, testProvider } from '../support/project.js';
import { FILES_SERVER } from '../support/rich-setup.js';
import { BARE, KEY_ENV, PRICE } from '../support/samples.js';
import { writeFiles } from '../support/scratch.js';
import { CLIS, NEEDLE_PROJECT } from './clis.js';

const LONG = 'long'.repeat(31);
const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const TEXT = { type: 'text', text: 'the-result' };
const NAMES = ['a.b', 'a_b', 'a-b', 'c/d', '1st', 'E__f', 'é x', `${LONG}1`, `${LONG}2`];
const TOOLS = {
  ...Object.fromEntries(NAMES.map((name) => [name, { content: [TEXT] }])),
  structured: { content: [], structuredContent: { value: 'the-result' } },
  mixed: {
    content: [
      TEXT,
      { type: 'image', data: PNG, mimeType: 'image/png' },
      { type: 'audio', data: 'UklGRg==', mimeType: 'audio/wav' },
      { type: 'resource', resource: { uri: 'file:///a', text: 'text' } },
      { type: 'resource', resource: { uri: 'file:///b', blob: 'AAAA', mimeType: 'application/pdf' } },
      { type: 'resource_link', uri: 'file:///c', name: 'c' },
    ],
  },
};
const ALL = Object.keys(TOOLS).map((tool) => `mcp__odd__${tool}`);

const project = testProject({ ...NEEDLE_PROJECT, 'server.mjs': FILES_SERVER }, KEY_ENV);

test.each([...CLIS, { kind: 'api', api: 'openai-chat' as const, model: 'scripted-model' }])(
  '$kind can call a tool of any name, and reads a result of any kind',
  async ({ kind, api, model }) => {
    const provider = await testProvider(({ tools, messages }) => {
      const toolCalls = tools.filter(({ description }) => description.includes('Another tool'));
      return messages.some(({ role }) => role === 'tool') ? 'src/a.txt' : { toolCalls };
    });
    writeFiles(project.root, {
      'assay/config.json': {
        providers: { scripted: provider.config(api, 'SCRIPTED_KEY') },
        models: { [model]: { provider: 'scripted', price: PRICE } },
        backends: {
          odd: { mcp: { command: 'node', args: ['server.mjs'], env: { TOOLS: JSON.stringify(TOOLS) } } },
        },
        arms: { all: { backend: 'odd', allowedTools: ['$backendTools'] } },
      },
    });

    await project.ok(
      'run',
      '--agents',
      kind,
      '--models',
      model,
      '--run-id',
      kind,
      '--reps',
      '1',
      '--yes',
      ...BARE,
    );
    const [row] = project.rows(kind);
    const { tools = [], messages = [] } = provider.requests.at(-1) ?? {};

    expect([row?.outcome, row?.tools_executed?.toSorted()]).toEqual(['ok', ALL.toSorted()]);
    expect(messages.filter(({ role, text }) => role === 'tool' && text.includes('the-result'))).toHaveLength(
      ALL.length,
    );
    expect(tools.filter(({ name }) => !/^[\w-]{1,64}$/.test(name))).toEqual([]);
  },
);
