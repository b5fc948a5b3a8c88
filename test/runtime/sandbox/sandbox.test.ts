import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { processesWith } from '../../../lib/base/processes.js';
import { applyPatch, makePatch } from '../../../lib/runtime/sandbox/patch.js';
import { withSandbox } from '../../../lib/runtime/sandbox/sandbox.js';
import { storeSnapshot } from '../../../lib/runtime/sandbox/snapshot.js';
import { listSubject } from '../../../lib/runtime/sandbox/subject-files.js';
import { treeFolder } from '../../../lib/storage/runs/trees.js';
import { folderStore } from '../../../lib/storage/store/folder-store.js';
import { commit, git, scratchFolder, scratchRepository } from '../../support/scratch.js';

const sh = (script: string) => ({ argv: ['sh', '-c', script] });

async function snapshotOf(root: string): Promise<string> {
  const stateDir = scratchFolder();
  const storage = { stateDir, store: folderStore(stateDir) };
  const { files } = await listSubject(root, { kind: 'commit', commit: 'HEAD' });
  return treeFolder(storage, await storeSnapshot(storage, files));
}

describe('a snapshot', () => {
  it('holds export-ignore files, submodules and inward links, and no history or outward link', async () => {
    const inner = scratchRepository({ 'inner.txt': 'inner' });
    const root = scratchRepository({
      'old.txt': 'old',
      'é b.txt': 'kept',
      '.gitattributes': '*.txt export-ignore',
    });
    git(root, 'rm', 'old.txt');
    git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', inner, 'sub');
    symlinkSync('é b.txt', join(root, 'inward'));
    symlinkSync(root, join(root, 'outward'));
    commit(root, {});

    const snapshot = await snapshotOf(root);

    expect(readFileSync(join(snapshot, 'inward'), 'utf8')).toBe('kept');
    expect(readFileSync(join(snapshot, 'sub/inner.txt'), 'utf8')).toBe('inner');
    expect(existsSync(join(snapshot, 'outward'))).toBe(false);
    expect(git(snapshot, 'rev-list', '--all', '--count')).toBe('1');
    expect(git(snapshot, 'rev-list', '--all', '--objects')).not.toContain('old.txt');
    expect(git(root, 'status', '--porcelain')).toBe('');
  });
});

describe.each(['namespace', 'copy'] as const)('%s isolation', (isolation) => {
  const empty = { isolation, snapshot: null, network: 'none' as const };

  it('keeps what one cell writes from the snapshot', async () => {
    const snapshot = await snapshotOf(scratchRepository({ 'a.txt': 'one' }));
    const script = 'echo two > a.txt; cat a.txt; node -p 1+1; git log --format=%s';
    const result = await withSandbox({ ...empty, snapshot }, (sandbox) => sandbox.run(sh(script)));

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

      const { stdout } = await withSandbox(empty, (sandbox) => sandbox.run(command));

      expect(stdout).toBe('started\n');
      expect(processesWith(`MARK=${mark}`)).toEqual([]);
    },
  );

  it('reports a command that cannot start as 127', async () => {
    const result = await withSandbox(empty, (sandbox) => sandbox.run({ argv: ['no-such-program'] }));
    expect(result.exitCode).toBe(127);
  });

  it('does not follow a planted link out of the sandbox', async () => {
    const secret = join(scratchFolder({ secret: 'key' }), 'secret');

    await withSandbox(empty, async (sandbox) => {
      await sandbox.run(sh(`ln -s ${secret} "$TMPDIR/link"; echo own > "$TMPDIR/own"`));
      expect(await sandbox.readFile(join(sandbox.inside.tmp, 'link'))).toBeNull();
      expect(String(await sandbox.readFile(join(sandbox.inside.tmp, 'own')))).toBe('own\n');
    });
  });

  it('carries renames, binary files and deletions in a patch, though the agent destroys .git', async () => {
    const snapshot = await snapshotOf(scratchRepository({ 'src/a.txt': 'one', 'b.txt': 'two' }));
    const options = { ...empty, snapshot, keepChanges: true };

    const { patch } = await withSandbox(options, async (sandbox) => {
      await sandbox.run(sh('mv src lib; rm -rf b.txt .git; printf "\\0\\1" > c.bin'));
      return makePatch({ isolation, snapshot, workspace: sandbox.outside.workspace });
    });
    const { stdout } = await withSandbox(options, async (sandbox) => {
      await applyPatch(sandbox, patch);
      return sandbox.run(sh('ls . lib; wc -c < c.bin'));
    });

    expect(stdout).toBe('.:\nc.bin\nlib\n\nlib:\na.txt\n2\n');
  });
});

it('shows a mount in a namespace, less what is hidden in it', async () => {
  const folder = scratchFolder({ open: 'a', key: 'b', 'keys/one': 'c', 'keys/tool': 'd' });
  const options = {
    isolation: 'namespace' as const,
    snapshot: null,
    network: 'none' as const,
    mounts: [folder, join(folder, 'keys/tool')],
    hide: [join(folder, 'key'), join(folder, 'keys')],
  };

  const { stdout } = await withSandbox(options, (sandbox) =>
    sandbox.run(sh(`cd ${folder}; cat open key keys/*`)),
  );
  expect(stdout).toBe('ad');
});
