import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { execa } from 'execa';
import { prepareCommit, storedLayers, tarballOf } from '../../support/environment.js';
import {
  atEnd,
  commit,
  scratchFolder,
  scratchRepository,
  writeFiles,
  type Files,
} from '../../support/scratch.js';

process.env.HOME = scratchFolder();

const configured = (config: object, files: Files = {}) =>
  scratchRepository({ 'deps.lock': 'one', 'src/a.txt': 'first', 'assay/config.json': config, ...files });

describe.each(['namespace', 'copy'] as const)('under %s isolation', (isolation) => {
  it('runs environment.setup once for each content of the lock files, and shows it no source', async () => {
    const install =
      'mkdir deps; cp deps.lock deps/; ls > deps/seen; echo "$PWD" > deps/home; ln -s "$PWD/src" deps/link';
    const root = configured({ environment: { setup: 'sh install.sh' } }, { 'install.sh': install });
    const commits = [
      commit(root, {}),
      commit(root, { 'src/a.txt': 'second' }),
      commit(root, { 'deps.lock': 'two' }),
    ];

    const seen = [];
    for (const hash of commits) {
      const { run, notes } = await prepareCommit(root, hash, { isolation });
      const script =
        'test "$(cat deps/home)" = "$PWD" && echo $(cat deps/deps.lock deps/link/a.txt) $(cat deps/seen) $(git status --short)';
      seen.push([notes.length, (await run(script)).output]);
    }

    expect(seen).toEqual([
      [1, 'onefirst deps deps.lock install.sh'],
      [0, 'onesecond deps deps.lock install.sh'],
      [1, 'twosecond deps deps.lock install.sh'],
    ]);
  });

  it('runs sandbox.setup in each snapshot, on top of the shared dependencies and without changing them', async () => {
    const root = configured({
      environment: { setup: 'mkdir one two; echo shared | tee one/a one/b two/a two/b' },
      sandbox: { setup: 'cp src/a.txt one/a; cp src/a.txt built.txt; grep -q first src/a.txt || rm two/b' },
    });
    const commits = [commit(root, { 'src/a.txt': 'second\n' }), commit(root, { 'src/a.txt': 'first\n' })];

    const outputs = [];
    for (const hash of commits) {
      const { run } = await prepareCommit(root, hash, { isolation });
      outputs.push((await run('echo $(cat one/a one/b built.txt) two/* $(git status --short)')).output);
    }
    expect(outputs).toEqual(['second shared second two/a', 'first shared first two/a two/b']);
  });
});

it('runs a set-up that needs the source in each snapshot, and says what that costs', async () => {
  const root = configured({ environment: { setup: 'mkdir node_modules && cp src/*.txt node_modules/' } });
  const first = commit(root, {});
  const second = await prepareCommit(root, commit(root, { 'src/a.txt': 'second' }));

  expect((await (await prepareCommit(root, first)).run('cat node_modules/a.txt')).output).toBe('first');
  expect((await second.run('cat node_modules/a.txt')).output).toBe('second');
  expect(second.warnings).toEqual([expect.stringContaining('each snapshot has its own copy')]);
  expect((await prepareCommit(root, first)).notes).toEqual([]);
});

it.each([
  ['a script that may be absent', 'npm run build --if-present'],
  ['a script that another calls', 'sh install.sh'],
  ['a file beside the dependencies', 'mkdir node_modules; echo built > out'],
])('does not lose %s in environment.setup', async (_, setup) => {
  const files = {
    'package.json': { scripts: { build: 'cp src/a.txt out' } },
    'src/a.txt': 'built',
    'install.sh': 'npm run build --if-present',
  };
  const { run } = await prepareCommit(configured({ environment: { setup } }, files));

  expect((await run('cat out')).output).toBe('built');
});

it("leaves the project's own text alone, though a setting has it as a password", async () => {
  process.env.HOME = scratchFolder({ '.netrc': 'machine a.example login b password Sample-Value-1' });
  const { run } = await prepareCommit(
    configured({ sandbox: { setup: 'true' } }, { 'src/a.txt': 'Sample-Value-1' }),
  );

  expect((await run('cat src/a.txt')).output).toBe('Sample-Value-1');
});

it.each([
  ['exit 7', 'exited with 7'],
  ['false\ntrue', 'exited with 1'],
  ['kill -9 $$', 'was killed'],
])('stores nothing of an install that ends with "%s", and shows its last lines', async (ending, said) => {
  const setup = `mkdir node_modules; : > node_modules/half; seq 100; echo no such package >&2; ${ending}`;
  const root = configured({ environment: { setup } });

  await expect(prepareCommit(root)).rejects.toThrow(
    new RegExp(`" ${said}\\. Fix the command\\.\\n82\\n[^]*100\\nno such package$`),
  );
  expect(storedLayers(root)).toEqual([]);
});

it('shows no part of a token that a failed install prints where a long line is cut', async () => {
  process.env.HOME = scratchFolder({ '.npmrc': '//registry.example/:_authToken=npm_madeUpRegistryToken' });
  const root = configured({ environment: { setup: 'printf %0390d 0; cut -d= -f2 "$HOME/.npmrc"; false' } });

  await expect(prepareCommit(root)).rejects.toThrow(/\n0{390}\*{10}$/);
});

it("passes over a registry's settings whose folder is a file", async () => {
  process.env.HOME = scratchFolder({ '.m2': '' });
  const { run } = await prepareCommit(configured({ environment: { setup: 'mkdir deps; echo 1 > deps/a' } }));

  expect((await run('cat deps/a')).output).toBe('1');
});

it("gives a registry's token to the install alone, and keeps it out of all that is stored", async () => {
  const token = 'npm_madeUpRegistryToken';
  const scripts = { postinstall: 'cp "$HOME/.npmrc" settings; env > variables' };
  const tarball = tarballOf(
    scratchFolder(),
    { name: 'private-lib', scripts },
    { 'index.js': 'module.exports = 42' },
  );

  const registry = createServer(({ headers, url }, response) => {
    const dist = { tarball: `http://${headers.host ?? ''}/lib.tgz` };
    const versions = { '1.0.0': { name: 'private-lib', version: '1.0.0', scripts, dist } };
    if (headers.authorization !== `Bearer ${token}`) response.writeHead(401).end();
    else response.end(url === '/lib.tgz' ? tarball : JSON.stringify({ name: 'private-lib', versions }));
  });
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => registry.close());

  const address = `//127.0.0.1:${(registry.address() as AddressInfo).port}/`;
  const home = scratchFolder();
  writeFiles(home, { '.npmrc': `registry=http:${address}\n${address}:_authToken=${token}\naudit=false\n` });
  Object.assign(process.env, { HOME: home, ANTHROPIC_AUTH_TOKEN: 'made-up-model-key' });
  const root = scratchRepository({
    'package.json': { dependencies: { 'private-lib': '1.0.0' } },
    '.npmrc': '; ${ANTHROPIC_AUTH_TOKEN}\n',
  });

  const { run, environment } = await prepareCommit(root);
  const { output } = await run(
    'node -p "require(\'private-lib\')"; env; cat ~/.npmrc node_modules/private-lib/settings',
  );
  const search = await execa('grep', ['-rlE', `${token}|made-up-model-key`, join(root, '.assay')], {
    reject: false,
  });

  expect(output).toMatch(/^42\n[^]*:_authToken=\*{23}\n/);
  expect(output + JSON.stringify(environment)).not.toContain(token);
  expect([search.exitCode, search.stdout]).toEqual([1, '']);
});

it("shares an install between commits that differ only in scripts and version, and runs each one's own prepare", async () => {
  const manifest = (version: string) => ({
    'package.json': {
      version,
      dependencies: { lib: 'file:lib.tgz' },
      scripts: { prepare: `echo ${version} > built` },
    },
  });
  const lib = tarballOf(scratchFolder(), { name: 'lib' }, { 'index.js': 'module.exports = 42' });
  const root = scratchRepository({ ...manifest('1.0.0'), 'lib.tgz': lib });

  const first = await prepareCommit(root, commit(root, {}));
  const second = await prepareCommit(root, commit(root, manifest('2.0.0')));

  expect(second.environment?.layers[0]).toBe(first.environment?.layers[0]);
  expect((await second.run('node -p "require(\'lib\')"; cat built')).output).toBe('42\n2.0.0');
});
