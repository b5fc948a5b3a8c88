import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { planRun } from '../../../lib/engine/planner/planner.js';
import { BARE_ENVIRONMENT } from '../../../lib/runtime/environment/options.js';
import { proveRows } from '../../../lib/sources/swebench/prove.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { scratchFolder } from '../../support/scratch.js';
import { jsonLines, sampleRow } from '../../support/swe-rows.js';

const { root, row } = sampleRow({ 'notes.txt': 'a\nb\nc\n' });

/** Plans a run with one row for each of `variants`, named by its key. */
async function planRows(variants: Record<string, object>) {
  const rows = Object.entries(variants).map(([id, fields]) => ({ ...row, instance_id: id, ...fields }));
  const set = join(scratchFolder({ 'rows.jsonl': jsonLines(...rows) }), 'rows.jsonl');

  const project = await openProject({ repo: root });
  const { plan } = await planRun(project, { set, agents: ['solution'], sandbox: false });
  return { project, plan };
}

it('leaves out a row whose own patch does not apply, and takes one that applies only loosely', async () => {
  const withHunk = (lines: string) =>
    `${row.patch}--- a/notes.txt\n+++ b/notes.txt\n@@ -1,3 +1,3 @@\n${lines}`;
  const { plan } = await planRows({
    broken: { patch: withHunk(' a\n-absent\n+B\n c\n') },
    loose: { patch: withHunk(' absent\n-b\n+B\n c\n') },
  });

  expect(plan.items.map(({ id }) => id)).toEqual(['loose']);
  expect(plan.warnings.join()).toContain(
    'broken is not resolved here by its own patch: the patch does not apply',
  );
});

it('stops for a fault of the host, and blames no row', async () => {
  const { project, plan } = await planRows({ a: {} });
  plan.environments.gone = { ...BARE_ENVIRONMENT, mounts: ['/no/such/toolchain'] };
  for (const subject of Object.values(plan.arms.native?.subjects ?? {})) subject.environment = 'gone';

  await expect(proveRows(project, plan)).rejects.toThrow(/^This run's toolchain has \/no\/such\/toolchain/);
});

it('trusts no kept proof once the row that is proved again fails', async () => {
  const tool = join(scratchFolder({ tool: '' }), 'tool');
  const needingTool = (id: string) => ({
    eval_script: null,
    install_config: { test_cmd: `test -e ${tool} && sh test/add.sh ${id}` },
  });
  const { project, plan } = await planRows({ a: needingTool('a'), b: needingTool('b') });
  expect(plan.items).toHaveLength(2);

  rmSync(tool);
  await expect(proveRows(project, plan)).rejects.toThrow(
    /a is not resolved here.*\n.*b is not resolved here/,
  );
});
