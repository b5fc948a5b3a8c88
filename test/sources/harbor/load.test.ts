import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import type { RunOptions } from '../../../lib/domain/run-options.js';
import { harborKeySchema } from '../../../lib/sources/harbor/key.js';
import { detectSource } from '../../../lib/sources/table.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { harborTask } from '../../support/harbor-tasks.js';
import { scratchRepository, type Files } from '../../support/scratch.js';

async function loadIn(root: string, given: RunOptions = {}) {
  const [project, options] = [await openProject({ repo: root }), { set: 'tasks', ...given }];
  const loaded = await detectSource(options, project).load(project, options);
  const [key] = loaded.items.map((item) => harborKeySchema.parse(item.key));
  return { ...loaded, key, subject: Object.values(loaded.subjects)[0] };
}

const load = (files: Files, options?: RunOptions) => loadIn(scratchRepository(files), options);

it.each(['tasks', 'tasks/a', 'tasks/a/task.toml', '.'])('finds a task from --set %s', async (set) => {
  const root = scratchRepository(harborTask('a'));
  const { items, source } = await loadIn(root, { set: join(root, set) });
  expect([source.kind, items.map(({ id }) => id)]).toEqual(['harbor', ['a']]);
});

it('reads the older forms of limits, and leaves the canary line out of the prompt', async () => {
  const files = { 'instruction.md': '<!-- harbor-canary GUID 1 -->\n\nDo it.\n' };
  const settings = 'memory = "1.5G"\nstorage = "512m"\ncpus = 0.5\n[agent]\nuser = 1000\ntimeout_sec = 90.0';
  const { subject, key, items } = await load(harborTask('a', settings, files));

  expect(subject).toMatchObject({ limits: { memoryMb: 1536, diskMb: 512 }, cpus: 0.5, user: '1000' });
  expect([items[0]?.prompt, key?.steps[0]?.agentSeconds]).toEqual(['Do it.\n', 90]);
});

it('warns once of a key that it does not know, with its place', async () => {
  const { warnings } = await load({ ...harborTask('a', 'image = "x"'), ...harborTask('b', 'image = "y"') });
  expect(warnings?.[0]).toMatch(/a\/task\.toml:4 {2}the key "environment\.image" is unknown.*1 more place/);
});

describe('refuses a broken task with its file and field', () => {
  it.each([
    ['cpus = "two"', /task\.toml:4 {2}environment\.cpus: expected number/],
    ['cpus = = 2', /task\.toml:4 {2}this is not valid TOML/],
    ['memory = "2G"\nmemory_mb = 1', /task\.toml:4 {2}environment\.memory: this differs from memory_mb/],
    ['network_mode = "open"', /environment\.network_mode: unknown value "open"/],
    ['allowed_hosts = ["a.example"]', /environment\.allowed_hosts: this needs network_mode = "allowlist"/],
    ['network_mode = "allowlist"\nallowed_hosts = ["https://a.example"]', /allowed_hosts\.0: give a name/],
    [
      '[[environment.mcp_servers]]\nname = "a"\ntransport = "stdio"',
      /:4 {2}environment\.mcp_servers\.0\.command: this is missing/,
    ],
    ['[[steps]]\nname = "a"\n[[steps]]\nname = "../../b"', /:7 {2}steps\.1\.name: give the name of a folder/],
    ['[[steps]]\nname = "a"\n[steps.agent]\ntimeout_sec = -1', /:7 {2}steps\.0\.agent\.timeout_sec/],
    ['[[steps]]\nname = "a"', /steps\/a\/instruction\.md {2}there is no such file/],
  ])('%s', (settings, message) => expect(load(harborTask('a', settings))).rejects.toThrow(message));

  it.each([
    [{ 'tests/test.sh': null }, /tests\/test\.sh {2}there is no such file/],
    [{ 'instruction.md': '\n' }, /instruction\.md {2}this is empty/],
    [{ 'task.toml': '' }, /environment\/Dockerfile {2}there is no such file.*docker_image/],
  ])('%j', (files, message) => expect(load(harborTask('a', '', files))).rejects.toThrow(message));

  it.each(['instruction.md', 'environment', 'tests/secret'])(
    '%s, as a link out of its folder',
    async (path) => {
      const root = scratchRepository({
        ...harborTask('a', '', { 'instruction.md': null }),
        'own/key': 'secret',
      });
      symlinkSync(join(root, path === 'environment' ? 'own' : 'own/key'), join(root, 'tasks/a', path));
      await expect(loadIn(root)).rejects.toThrow(`${path}  this link leads out of the task's folder`);
    },
  );
});

describe('what is not supported', () => {
  const compose = harborTask('a', '', { 'environment/docker-compose.yaml': '' });

  it.each([
    [compose, 'a needs Docker Compose'],
    [harborTask('a', 'gpus = 1'), 'a needs a GPU'],
    [harborTask('a', 'os = "Windows"'), 'a needs Windows'],
    [harborTask('a', '[[environment.mcp_servers]]\nname = "s"\nurl = "http://s"'), 'server "s" over sse'],
    [harborTask('a', '[verifier]\nenvironment_mode = "separate"'), 'a separate container'],
    [
      harborTask('a', 'network_mode = "allowlist"\nallowed_hosts = ["10.0.0.0/8"]'),
      'the range or IPv6 address 10.0.0.0/8',
    ],
  ])('is refused by name: %#', (files, reason) => expect(load(files)).rejects.toThrow(reason));

  it('is left out of a dataset and named in the report, unless --only asks for it', async () => {
    const files = { ...compose, ...harborTask('b'), ...harborTask('c', 'cpus = "broken"') };
    const { items, warnings } = await load(files, { limit: 1 });

    expect(items.map(({ id }) => id)).toEqual(['b']);
    expect(warnings?.[0]).toMatch(/^Not run or scored: 1 of 2 tasks\. a needs Docker Compose/);
    await expect(load(files, { only: ['a', 'b'] })).rejects.toThrow('a needs Docker Compose');
  });
});

it('does not read a task that --except names', async () => {
  const { items } = await load(
    { ...harborTask('a', 'cpus = "broken"'), ...harborTask('b') },
    { except: ['a'] },
  );
  expect(items.map(({ id }) => id)).toEqual(['b']);
});

describe('consent', () => {
  process.env.TASK_SECRET = 'a-long-secret';
  const hostsOf = async (settings: string, allowNetwork?: boolean) => {
    const { key, subject } = await load(harborTask('a', settings), { allowNetwork });
    return [
      key?.steps[0]?.agentHosts,
      key?.steps[0]?.verifier.hosts,
      subject?.kind === 'image' && subject.hasOpenNetwork,
    ];
  };

  it('gives no network unless the user agrees, and then only what each phase asks for', async () => {
    const listed = '[agent]\nnetwork_mode = "allowlist"\nallowed_hosts = ["*.example.org"]';
    expect(await hostsOf(listed)).toEqual([[], [], false]);
    expect(await hostsOf(listed, true)).toEqual([['*.example.org'], ['*'], false]);
    expect(await hostsOf('allow_internet = false', true)).toEqual([[], [], false]);
    expect(await hostsOf('', true)).toEqual([['*'], ['*'], true]);
    expect((await load(harborTask('a'))).warnings).toEqual([expect.stringContaining('--allow-network')]);
  });

  it('gives a variable of the host only by name, and never stores its value', async () => {
    const asking = harborTask('a', '[verifier.env]\nKEY = "${TASK_SECRET}"');
    await expect(load(asking)).rejects.toThrow(
      'a asks for your variable TASK_SECRET (verifier.env.KEY), which --allow-env TASK_SECRET gives',
    );

    const allowed = await load(asking, { allowEnv: ['TASK_SECRET'] });
    expect(allowed.key?.steps[0]?.verifier.env).toEqual({ KEY: { host: 'TASK_SECRET' } });
    expect(JSON.stringify(allowed)).not.toContain('a-long-secret');

    const { key } = await load(harborTask('a', 'env = { KEY = "${TASK_SECRET:-none}" }'));
    expect(key?.env).toEqual({ KEY: 'none' });
  });
});
