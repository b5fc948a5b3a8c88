import { execSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { auditRepository, saveAudit } from '../../../lib/operations/audit/audit.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';

const FILES = {
  'Z.md': '',
  'a/b/c.txt': 'c',
  'a/é.txt': '',
  '日本/語 "q".txt': '',
  'line\nfeed': '',
  'a-b': '',
};

function shellHash(root: string, flags: string): string {
  const command = `git -c core.quotePath=true ls-files ${flags} | LC_ALL=C sort | sha256sum`;
  return execSync(command, { cwd: root, encoding: 'utf8' }).slice(0, 64);
}

test.each([
  ['odd names', FILES, 6, 3],
  ['no files', {}, 0, 0],
])(
  "equals the shell's output for a repository with %s, from any folder and with any quoting",
  async (_name, files, count, directories) => {
    const root = scratchRepository(files);
    git(root, 'config', 'core.quotePath', 'false');

    expect(await auditRepository(count > 0 ? join(root, 'a') : root)).toMatchObject({
      type: 'audit',
      repo: root,
      tracked_file_count: count,
      directory_count_excl_git: directories,
      tracked_path_sha256: shellHash(root, ''),
      tracked_index_sha256: shellHash(root, '-s'),
      working_tree_clean: true,
      comparison: null,
    });
  },
);

test('compares two repositories by tracked paths and by working trees', async () => {
  const [root, twin] = [scratchRepository(FILES), scratchRepository(FILES)];
  await saveAudit(await auditRepository(root), join(root, '.assay'), {});
  const same = { remote: twin, local_only_count: 0, remote_only_count: 0, recursive_diff_clean: true };
  expect(await auditRepository(root, twin)).toMatchObject({ working_tree_clean: true, comparison: same });

  writeFiles(root, { 'a/b/c.txt': 'd' });
  expect(await auditRepository(root, twin)).toMatchObject({
    working_tree_clean: false,
    comparison: { ...same, recursive_diff_clean: false },
  });

  const other = scratchRepository({ 'Z.md': '', extra: '' });
  expect((await auditRepository(root, other)).comparison).toMatchObject({
    local_only_count: 5,
    remote_only_count: 1,
  });
});

test('two audits in one second are both filed and logged, where the environment says', async () => {
  const [stateDir, out] = [scratchFolder(), scratchFolder()];
  const audit = await auditRepository(scratchRepository({}));
  await saveAudit(audit, stateDir, { ASSAY_AUDIT_OUT_DIR: out, MEOWKIT_AUDIT_OUT_DIR: stateDir });
  await saveAudit(audit, stateDir, { MEOWKIT_AUDIT_OUT_DIR: out });

  expect(readdirSync(out)).toEqual([
    expect.stringMatching(/^\d{6}-\d{6}-2-audit\.json$/),
    expect.stringMatching(/^\d{6}-\d{6}-audit\.json$/),
  ]);
  expect(readFileSync(join(stateDir, 'trace-log.jsonl'), 'utf8').match(/"audit_result"/g)).toHaveLength(2);
});

test('refuses a folder that is not a repository', async () => {
  await expect(auditRepository(scratchFolder())).rejects.toThrow('is not in a git working tree');
});
