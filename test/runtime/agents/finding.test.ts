import { chmodSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { findAgent, installedKinds } from '../../../lib/runtime/agents/agents.js';
import { scratchFolder } from '../../support/scratch.js';

/** A project with Claude Code's package among its dependencies, whose program is this script. */
function projectWith(script: string) {
  const root = scratchFolder({
    'node_modules/@vendor/cli/package.json': { optionalDependencies: { native: '1', absent: '1' } },
    'node_modules/@vendor/cli/bin/cli': `#!/bin/sh\n${script}`,
    'node_modules/native/package.json': {},
    'node_modules/unrelated/package.json': {},
  });
  const program = join(root, 'node_modules/@vendor/cli/bin/cli');
  chmodSync(program, 0o755);
  mkdirSync(join(root, 'bin'));
  symlinkSync(program, join(root, 'bin/claude'));
  return { root, env: { PATH: join(root, 'bin'), HOME: root, ANTHROPIC_API_KEY: 'made-up' } };
}

describe('finding an agent', () => {
  test('mounts its package and dependencies, and nothing else of the project', async () => {
    const { root, env } = projectWith('echo "2.1.358 (Claude Code)"');
    const mounts = ['@vendor/cli', 'native'].map((name) => join(root, 'node_modules', name));

    expect(await findAgent({ kind: 'claude' }, root, env)).toMatchObject({
      version: '2.1.358',
      warnings: [],
      mounts,
    });
    expect(installedKinds(env)).toEqual(['claude', 'api', 'retrieve', 'command', 'solution', 'nothing']);
  });

  test("asks its version once, away from the user's home and keys, and warns of an untested one", async () => {
    const log = join(scratchFolder(), 'log');
    const { root, env } = projectWith(`echo "$HOME $ANTHROPIC_API_KEY" >> ${log}; echo 9.0.0`);
    await findAgent({ kind: 'claude' }, root, env);
    const { warnings } = await findAgent({ kind: 'claude' }, root, env);

    expect(warnings).toEqual([expect.stringMatching(/9\.0\.0 is untested/)]);
    expect(readFileSync(log, 'utf8')).toMatch(/^\S*assay-probe-\S* \n$/);
  });

  test.each([
    [{ kind: 'claude' }, /does not start: broken\nInstall it again: npm install/],
    [{ kind: 'codex' }, /not on PATH.*npm install --global @openai\/codex@/],
    [{ kind: 'claud' }, /Did you mean "claude"/],
    [{ kind: 'command' }, /needs "command"/],
    [{ kind: 'command', command: ['no-such-program'] }, /"no-such-program" is not on PATH/],
    [{ kind: 'command', command: ['./absent.sh'] }, /is not an executable file/],
    [{ kind: 'command', command: ['node'], mounts: ['absent'] }, /mount "absent" is not at/],
  ])('refuses %j with the fix', async (config, message) => {
    const { root, env } = projectWith('echo broken >&2; exit 1');

    await expect(findAgent(config, root, env)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(message),
    });
  });

  test('warns of a script that the sandbox would hide, and of a mount that shows too much', async () => {
    const script = join(scratchFolder({ 'agent.js': '' }), 'agent.js');
    const config = { kind: 'command', command: ['node', script], mounts: ['.'] };

    expect((await findAgent(config, scratchFolder(), {})).warnings).toEqual([
      expect.stringContaining('Add it to "mounts"'),
      expect.stringContaining('whole repository'),
    ]);
  });

  test('takes a relative command from the workspace on a worker that has no checkout', async () => {
    const config = { kind: 'command', command: ['./agent.sh'] };

    expect(await findAgent(config, join(scratchFolder(), 'absent'), {})).toMatchObject({
      argv: ['./agent.sh'],
      mounts: [],
    });
  });
});
