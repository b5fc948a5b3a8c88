import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { sum } from 'es-toolkit';
import { testProject, testProvider } from '../support/project.js';
import { BARE, KEY_ENV, PRICE } from '../support/samples.js';
import { sourcePages } from '../support/source-text.js';
import { runIn } from '../support/stored-run.js';
import { CLIS, NEEDLE_PROJECT } from './clis.js';

const PAGES = sourcePages(15, 4000);

test.each(CLIS)(
  "$kind's calls are stored in less than their conversation, and read back as sent",
  async (agent) => {
    const provider = await testProvider(({ messages, tools }) => {
      const turn = messages.filter(({ role }) => role === 'tool').length;
      return tools.length > 0 && turn < PAGES.length
        ? { toolCalls: [agent.read(`src/${turn}.txt`)] }
        : 'src/a.txt';
    });
    const config = {
      defaults: { agents: [agent.kind], models: [agent.model], reps: 1, maxOutputTokens: 2000 },
      arms: { grep: {} },
      providers: { scripted: provider.config(agent.api, 'SCRIPTED_KEY') },
      models: { [agent.model]: { provider: 'scripted', price: PRICE } },
    };
    const pages = Object.fromEntries(PAGES.map((page, index) => [`src/${index}.txt`, page]));
    const cli = testProject({ ...NEEDLE_PROJECT, ...pages, 'assay/config.json': config }, KEY_ENV);
    await cli.ok('run', '--run-id', 'long', '--yes', ...BARE);
    await cli.ok('down');

    const reader = runIn(join(cli.root, '.assay'), 'long').callReader();
    const requests: string[] = [];
    for (const { call } of cli.spend('long')) requests.push((await reader.read(call))?.request ?? '');
    const sent = provider.requests.map(({ body }) => JSON.stringify(body));
    expect(requests.toSorted()).toEqual(sent.toSorted());

    const conversation = Math.max(...sent.map((request) => Buffer.byteLength(request)));
    const folder = cli.runFile('long', 'calls');
    expect(conversation).toBeGreaterThan(PAGES.join('').length);
    expect(sum(readdirSync(folder).map((name) => statSync(join(folder, name)).size))).toBeLessThan(
      conversation,
    );
  },
);
