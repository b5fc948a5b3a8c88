import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { everyConfiningSandbox, everySandbox, snapshotOf } from '../../support/sandbox-suite.js';
import { commit, git, scratchRepository } from '../../support/scratch.js';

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

describe('copy isolation', () => everySandbox(() => ({ isolation: 'copy' })));

describe('namespace isolation', () => {
  everySandbox(() => ({ isolation: 'namespace' }));
  everyConfiningSandbox(() => ({ isolation: 'namespace' }));
});
