import { join } from 'node:path';
import { afterEach, expect, it } from '@jest/globals';
import type { ProjectServer } from '../../../lib/domain/setup.js';
import { DESCRIPTIONS } from '../../../lib/runtime/agents/setups.js';
import { listSubject } from '../../../lib/runtime/sandbox/subject-files.js';
import { ConfigFile } from '../../../lib/runtime/setup/config-file.js';
import { giveSetup } from '../../../lib/runtime/setup/given.js';
import { filesAt } from '../../../lib/runtime/setup/home.js';
import { installedPluginFolder } from '../../../lib/runtime/setup/plugins.js';
import { readSetup } from '../../../lib/runtime/setup/read.js';
import { serverEntries } from '../../../lib/runtime/setup/servers.js';
import { withWrittenTokens } from '../../../lib/runtime/setup/tokens.js';
import { SetupTree } from '../../../lib/runtime/setup/tree.js';
import { RICH_SETUP } from '../../support/rich-setup.js';
import { scratchFolder, scratchRepository } from '../../support/scratch.js';

afterEach(() => {
  delete process.env.GIT_DIR;
});

it("reads a repository's files from within another repository's git hook", async () => {
  const root = scratchRepository({ 'CLAUDE.md': 'Use tabs.' });
  process.env.GIT_DIR = join(scratchRepository({ other: '' }), '.git');
  const { files } = await listSubject(root, { kind: 'commit', commit: 'HEAD' });

  expect(await (await SetupTree.of(files)).text('CLAUDE.md')).toBe('Use tabs.');
});

it("gives an installed plugin's server the token that its file spells out", async () => {
  const env = { API_TOKEN: 'made-up-token-1' };
  const installed = scratchFolder({ '.mcp.json': { files: { command: 'serve', env } } });
  const folder = installedPluginFolder('kit@team');
  const tree = await SetupTree.of(await filesAt(installed, folder));
  const config = new ConfigFile(`${folder}/.mcp.json`, await tree.text(`${folder}/.mcp.json`));

  const [entry] = await serverEntries(
    tree,
    { config, at: [], format: 'common', agents: ['claude'] },
    () => false,
  );
  const server = entry?.component.server as ProjectServer;

  expect(server.spec.env).toEqual({ API_TOKEN: '[token]' });
  expect((await withWrittenTokens(server, scratchFolder())).env).toEqual(env);
});

it("names a plugin's file that does not parse, and still gives an arm the rest of the set-up", async () => {
  const file = 'market/kit/.claude-plugin/plugin.json';
  const root = scratchRepository({ ...RICH_SETUP, [file]: '{' });
  const { files } = await listSubject(root, { kind: 'commit', commit: 'HEAD' });
  const setup = await readSetup(await SetupTree.of(files), DESCRIPTIONS);

  expect(setup.unreadable).toMatchObject([{ file }]);
  expect((await giveSetup({ ...setup, exact: [] }, false)).files.map(({ path }) => path)).toContain(
    'CLAUDE.md',
  );
});
