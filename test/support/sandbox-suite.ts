import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { processesWith } from '../../lib/base/processes.js';
import { RELAY_PORT, type SandboxOptions } from '../../lib/domain/sandbox.js';
import { makePatch } from '../../lib/runtime/sandbox/patch.js';
import { applyPatch } from '../../lib/runtime/sandbox/work/apply-patch.js';
import { withSandbox } from '../../lib/runtime/sandbox/sandbox.js';
import { storeSnapshot } from '../../lib/runtime/sandbox/snapshot.js';
import { listSubject } from '../../lib/runtime/sandbox/subject-files.js';
import { treeFolder } from '../../lib/storage/runs/trees.js';
import { folderStore } from '../../lib/storage/store/folder-store.js';
import { atEnd, scratchFolder, scratchRepository, writeFiles } from './scratch.js';

export type Confinement = () => Pick<SandboxOptions, 'isolation' | 'image'>;

export const sh = (script: string) => ({ argv: ['sh', '-c', script] });

export async function snapshotOf(root: string): Promise<string> {
  const stateDir = scratchFolder();
  const storage = { stateDir, store: folderStore(stateDir) };
  const { files } = await listSubject(root, { kind: 'commit', commit: 'HEAD' });
  return treeFolder(storage, await storeSnapshot(storage, files));
}

const emptyIn = (confinement: Confinement) => () => ({
  ...confinement(),
  snapshot: null,
  network: 'none' as const,
});

/** What every kind of isolation must do. */
export function everySandbox(confinement: Confinement): void {
  const empty = emptyIn(confinement);

  it('keeps what one cell writes from the snapshot', async () => {
    const snapshot = await snapshotOf(scratchRepository({ 'a.txt': 'one' }));
    const script = 'echo two > a.txt; cat a.txt; node -p 1+1; git log --format=%s';
    const result = await withSandbox({ ...empty(), snapshot }, (sandbox) => sandbox.run(sh(script)));

    expect(result).toEqual({ exitCode: 0, stdout: 'two\n2\nSnapshot\n', stderr: '' });
    expect(readFileSync(join(snapshot, 'a.txt'), 'utf8')).toBe('one');
  });

  it.each(['exit', 'sleep 60'])(
    'leaves no process behind after "%s", even one in its own session',
    async (last) => {
      const mark = randomUUID();
      const stop = new AbortController();
      const command = {
        ...sh(`setsid sleep 60 & sleep 0.2; echo started; ${last}`),
        env: { MARK: mark },
        signal: stop.signal,
        onStdout: () => (last === 'exit' ? undefined : stop.abort()),
      };

      await withSandbox(empty(), async (sandbox) => {
        expect((await sandbox.run(command)).stdout).toBe('started\n');
        expect(processesWith(`MARK=${mark}`)).toEqual([]);
      });
    },
  );

  it("gives a toolchain's variables and folders to every command, a login shell's too", async () => {
    const env = { CACHE: '{store}/cache', PATH: '{home}/bin:$PATH' };
    const toolchain = { path: ['{workspace}/bin'], env, mounts: [], links: {}, hide: [] };

    await withSandbox({ ...empty(), toolchain }, async (sandbox) => {
      const { inside } = sandbox;
      const { stdout } = await sandbox.run({ argv: ['bash', '-lc', 'echo "$CACHE $PATH"; git --version'] });
      expect(stdout).toContain(`${inside.store}/cache ${inside.home}/bin:${inside.workspace}/bin:/`);
      expect(stdout).toContain('git version');
    });
  });

  it('reports a command that cannot start as 127', async () => {
    const result = await withSandbox(empty(), (sandbox) => sandbox.run({ argv: ['no-such-program'] }));
    expect(result.exitCode).toBe(127);
  });

  it('passes large input, large output and awkward text through unchanged', async () => {
    const stdin = 'é\0"\n'.repeat(1_000_000);
    const chunks: Buffer[] = [];
    const command = { ...sh('cat; printf %s "$TEXT" >&2'), env: { TEXT: 'a b\n$c' }, stdin };

    const result = await withSandbox(empty(), (sandbox) =>
      sandbox.run({ ...command, onStdout: (chunk) => chunks.push(chunk) }),
    );

    expect([result.exitCode, result.stderr]).toEqual([0, 'a b\n$c']);
    expect(Buffer.concat(chunks).toString() === stdin).toBe(true);
  });

  it('does not follow a planted link out of the sandbox', async () => {
    const secret = join(scratchFolder({ secret: 'key' }), 'secret');

    await withSandbox(empty(), async (sandbox) => {
      await sandbox.run(sh(`ln -s ${secret} "$TMPDIR/link"; echo own > "$TMPDIR/own"`));
      expect(await sandbox.readFile(join(sandbox.inside.tmp, 'link'))).toBeNull();
      expect(String(await sandbox.readFile(join(sandbox.inside.tmp, 'own')))).toBe('own\n');
    });
  });

  it('carries renames, binary files and deletions in a patch, though the agent destroys .git', async () => {
    const snapshot = await snapshotOf(scratchRepository({ 'src/a.txt': 'one', 'b.txt': 'two' }));
    const options = { ...empty(), snapshot, keepChanges: true };

    const { patch } = await withSandbox(options, async (sandbox) => {
      await sandbox.run(sh('mv src lib; rm -rf b.txt .git; printf "\\0\\1" > c.bin'));
      return makePatch({ ...confinement(), snapshot, workspace: sandbox.outside.workspace });
    });
    const { stdout } = await withSandbox(options, async (sandbox) => {
      await applyPatch(sandbox, patch);
      return sandbox.run(sh('ls . lib; wc -c < c.bin'));
    });

    expect(stdout).toBe('.:\nc.bin\nlib\n\nlib:\na.txt\n2\n');
  });

  it('lays dependencies that a command can change, for nobody else and not as part of its work', async () => {
    const snapshot = await snapshotOf(scratchRepository({ 'app/a.txt': 'one' }));
    const stored = scratchFolder({ 'a,b:c/lower/x': 'low ', 'a,b:c/lower/y': 'low ', 'upper/y': 'up ' });
    const sources = ['a,b:c/lower', 'upper'].map((name) => ({ folder: join(stored, name) }));
    const options = {
      ...empty(),
      snapshot,
      keepChanges: true,
      laid: [{ at: 'workspace/app/deps', sources }],
    };

    const kept = await withSandbox(options, async (sandbox) => {
      const result = await sandbox.run(sh('cd app/deps; cat x y; rm x; echo mine > report'));
      expect(result).toEqual({ exitCode: 0, stdout: 'low up ', stderr: '' });
      expect(String(await sandbox.readFile(join(sandbox.inside.workspace, 'app/deps/report')))).toBe(
        'mine\n',
      );
      return sandbox.keep(join(scratchFolder(), 'kept'));
    });

    const { patch } = await makePatch({ ...confinement(), snapshot, workspace: join(kept, 'workspace') });
    expect(patch.toString()).toBe('');
    expect(sources.map(({ folder }) => readdirSync(folder))).toEqual([['x', 'y'], ['y']]);
  });
}

/** What a sandbox that confines files and the network must do. */
export function everyConfiningSandbox(confinement: Confinement, awkwardName = 'a, b:c'): void {
  const empty = emptyIn(confinement);

  it('shows a mount, read-only and less what is hidden in it, and nothing beside it', async () => {
    const folder = join(scratchFolder({ other: 'e' }), awkwardName);
    writeFiles(folder, { open: 'a', key: 'b', 'keys/one': 'c', 'keys/tool': 'd' });
    const options = {
      ...empty(),
      mounts: [folder, join(folder, 'keys/tool')],
      hide: [join(folder, 'key'), join(folder, 'keys')],
    };

    const { stdout } = await withSandbox(options, (sandbox) =>
      sandbox.run(sh(`cd '${folder}'; echo z > open; cat open key keys/* ../other`)),
    );
    expect(stdout).toBe('ad');
  });

  it('reaches the gateway over many connections at once, and no port of the host', async () => {
    const echo = () => createServer((request, response) => request.pipe(response));
    const [gateway, other] = [echo(), echo()];
    await once(other.listen(0, '127.0.0.1'), 'listening');
    atEnd(() => [gateway.close(), other.close()]);

    const code = `
      const body = 'x'.repeat(300000);
      const echo = (port) => fetch('http://127.0.0.1:' + port, { method: 'POST', body }).then((reply) => reply.text());
      const replies = await Promise.all(Array.from({ length: 20 }, () => echo(${RELAY_PORT})));
      console.log(replies.filter((text) => text === body).length);
      await echo(${(other.address() as { port: number }).port}).catch((error) => console.log(error.cause.code));`;

    const { stdout } = await withSandbox({ ...empty(), network: 'gateway' }, async (sandbox) => {
      await once(gateway.listen(sandbox.socketPath), 'listening');
      return sandbox.run({ argv: ['node', '--input-type=module', '-e', code] });
    });
    expect(stdout).toBe('20\nECONNREFUSED\n');
  });

  const limits = { memoryMb: 150, processes: 40, diskMb: 30 };

  it.each([
    [
      '150 MB of memory',
      `node -e 'for (const held = []; held.length < 60; ) held.push(Buffer.alloc(1e7, 1)); setTimeout(() => {}, 60000)'; sleep 60`,
    ],
    ['40 processes and threads', 'for n in $(seq 200); do sleep 60 & done; wait'],
    ['30 MB of disk', 'head -c 60000000 /dev/urandom > big; touch -d 2001-01-01 big; sleep 60'],
    ['30 MB of disk', 'head -c 60000000 /dev/urandom > "$HOME/big"'],
  ])('ends a command that uses over %s, and not its neighbour', async (overLimit, script) => {
    const within =
      'head -c 20000000 /dev/urandom > small; node -e "Buffer.alloc(5e7, 1); setTimeout(() => {}, 1500)"';
    const [greedy, modest] = await Promise.all(
      [script, within].map((text) => withSandbox({ ...empty(), limits }, (sandbox) => sandbox.run(sh(text)))),
    );

    expect(greedy).toMatchObject({ exitCode: null, overLimit });
    expect(greedy?.disturbances).toBeUndefined();
    expect([modest?.exitCode, modest?.overLimit]).toEqual([0, undefined]);
  });
}
