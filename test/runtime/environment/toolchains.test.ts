import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, expect, it } from '@jest/globals';
import { prepareCommit } from '../../support/environment.js';
import { commit, scratchFolder, scratchRepository, writeFiles, type Files } from '../../support/scratch.js';

const ORIGINAL = { PATH: process.env.PATH, HOME: process.env.HOME };
afterEach(() => Object.assign(process.env, ORIGINAL));

/** A home with these programs, whose `PATH` begins with `folders`. `HOME` in a text stands for its path. */
function homeWith(
  programs: Record<string, string>,
  folders: string[],
  links: Record<string, string> = {},
): string {
  const home = scratchFolder({ '.ssh/id': 'secret', '.local/share/keyring': 'secret', '.local/lib/x': '' });

  for (const [path, text] of Object.entries(programs)) {
    writeFiles(home, {
      [path]: (text.startsWith('#!') ? text : `#!/bin/sh\n${text}\n`).replaceAll('HOME', home),
    });
    chmodSync(join(home, path), 0o755);
  }
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    symlinkSync(target, join(home, path));
  }
  Object.assign(process.env, {
    HOME: home,
    PATH: [...folders.map((folder) => join(home, folder)), ORIGINAL.PATH].join(':'),
  });
  return home;
}

const projectWith = (tools: string[], files: Files = {}) =>
  scratchRepository({ 'a.txt': '', 'assay/config.json': { environment: { tools } }, ...files });

const READS_LIBRARY = 'cat "$(dirname "$(readlink -f "$0")")/../lib/version"';

it('shows a toolchain read-only, without the rest of the home or its own registry settings', async () => {
  const home = homeWith(
    { 'sdk/bin/tool': READS_LIBRARY, '.local/bin/single': 'echo single', '.local/bin/other': '' },
    ['.local/bin'],
    { '.local/bin/tool': '../../sdk/bin/tool' },
  );
  writeFiles(home, { 'sdk/lib/version': 'one\n', 'sdk/etc/npmrc': 'secret' });

  const { run } = await prepareCommit(projectWith(['tool', 'single']));
  const script = `tool; single; { touch ${home}/sdk/lib/new && echo wrote; other && echo other; grep -r secret ${home}; } 2> /dev/null`;

  expect((await run(script)).output).toBe('one\nsingle');
});

it("shows a script's interpreter, and the virtual environment that it is in", async () => {
  const home = homeWith(
    {
      'python/bin/python': '#!/bin/sh\nexec cat "$(dirname "$0")/../lib/package"',
      'venv/bin/tool': '#!HOME/venv/bin/python',
    },
    ['.local/bin'],
    {
      '.local/bin/tool': '../../venv/bin/tool',
      'venv/bin/python': '../../python/bin/python',
    },
  );
  writeFiles(home, { 'venv/pyvenv.cfg': '', 'venv/lib/package': 'of the venv', 'python/lib/os.py': '' });

  expect((await (await prepareCommit(projectWith(['tool']))).run('tool')).output).toBe('of the venv');
});

it.each(['asdf', 'pyenv', 'mise'])(
  'asks %s for the version that each commit pins, and says when it has none',
  async (manager) => {
    const which =
      'v=${MISE_TOOL_VERSION:-$(cut -d" " -f2 .tool-versions)}; ls HOME/installs/$v/bin/$2 2> /dev/null || { echo "version $v is not installed" >&2; exit 1; }';
    const home = homeWith(
      {
        [`.${manager}/shims/tool`]: `exec ${manager} exec tool`,
        [`.${manager}/bin/${manager}`]: which,
        'installs/1/bin/tool': READS_LIBRARY,
        'installs/2/bin/tool': READS_LIBRARY,
      },
      [`.${manager}/shims`],
    );
    writeFiles(home, { 'installs/1/lib/version': 'one', 'installs/2/lib/version': 'two' });
    const root = projectWith(['tool'], {});
    const commits = ['1', '3', '2'].map((pin) => commit(root, { '.tool-versions': `tool ${pin}` }));

    expect((await (await prepareCommit(root, commits[0])).run('tool')).output).toBe('one');
    expect((await (await prepareCommit(root, commits[2])).run('tool')).output).toBe('two');
    await expect(prepareCommit(root, commits[1])).rejects.toThrow(
      `${manager} has no "tool" for this project. Install the version that the project asks for.\nversion 3 is not installed`,
    );
  },
);

it('finds the installs of a pyenv that is not in the home', async () => {
  const home = homeWith(
    {
      'elsewhere/shims/tool': 'export PYENV_ROOT="HOME/elsewhere"\nexec pyenv exec tool',
      'elsewhere/bin/pyenv': 'ls "${PYENV_ROOT:-HOME/.pyenv}/versions/1/bin/$2"',
      'elsewhere/versions/1/bin/tool': READS_LIBRARY,
    },
    ['elsewhere/shims'],
  );
  writeFiles(home, { 'elsewhere/versions/1/lib/version': 'one' });

  expect((await (await prepareCommit(projectWith(['tool']))).run('tool')).output).toBe('one');
});

it('shows an interpreter that a script names after the flags of env', async () => {
  homeWith({ 'a/tool': '#!/usr/bin/env -S MODE=1 runner --quiet', 'b/runner': 'echo ran' }, ['a', 'b']);

  expect((await (await prepareCommit(projectWith(['tool']))).run('tool')).output).toBe('ran');
});

it("takes the newest of nvm's Nodes that .nvmrc allows", async () => {
  const versions = ['v18.9.0', 'v18.20.1', 'v180.0.0'];
  const home = homeWith(
    Object.fromEntries(versions.map((name) => [`.nvm/versions/node/${name}/bin/node`, `echo ${name}`])),
    [],
  );
  writeFiles(home, { '.nvm/alias/lts/hydrogen': 'v18\n' });
  process.env.NVM_DIR = join(home, '.nvm');

  const { run } = await prepareCommit(scratchRepository({ 'package.json': {}, '.nvmrc': 'lts/hydrogen\n' }));
  expect((await run('node')).output).toBe('v18.20.1');
});

it("does not take a tool from the checkout's own folders, and says what wants a missing one", async () => {
  const root = projectWith(['only-here']);
  writeFiles(root, { '.venv/bin/only-here': '#!/bin/sh' });
  chmodSync(join(root, '.venv/bin/only-here'), 0o755);
  process.env.PATH = `${root}/.venv/bin:${ORIGINAL.PATH ?? ''}`;

  await expect(prepareCommit(root)).rejects.toThrow(
    '"only-here" is not on PATH, and "environment.tools" names it. Install it, or remove it from there.',
  );
});
