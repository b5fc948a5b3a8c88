import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { madeUpRun, storeRun } from '../../../bench/made-up-run.js';
import { collectGarbage, type GcOptions } from '../../../lib/operations/gc/gc.js';
import { beginDeletion } from '../../../lib/storage/runs/deletion.js';
import type { RunStore } from '../../../lib/storage/runs/run-store.js';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

const { PATH } = process.env;
const OWN = 'localhost/assay-kept:aa';

/** Its images are the files in the folder `tags` beside it. It fails while there is a file `down`. */
const ENGINE = `#!/bin/sh
cd "$(dirname "$0")" || exit
[ -f down ] && exit 1
case "$1" in
  images) ls tags | grep -x "\${3##*:}" || true;;
  rmi) rm "tags/\${2##*:}";;
esac
`;

const ENVIRONMENT = {
  path: [],
  env: {},
  mounts: [],
  links: {},
  hide: [],
  ecosystems: [],
  test: null,
  layers: [],
  limits: {},
  image: {
    engine: 'podman' as const,
    name: 'task',
    id: 'task',
    node: 'host' as const,
    agents: {},
    workplace: { workdir: '/app', imageUser: 'root', entrypoint: [], env: {}, hasOpenNetwork: false },
  },
};

/** Puts stand-ins for both engines on PATH. They have the run's image, another project's, and a user's own. */
function standInEngines() {
  const folder = scratchFolder({
    podman: ENGINE,
    docker: ENGINE,
    'tags/aa': '',
    'tags/bb': '',
    'tags/22': '',
  });
  for (const name of ['podman', 'docker']) chmodSync(join(folder, name), 0o755);
  process.env.PATH = `${folder}:${PATH ?? ''}`;
  return { folder, tags: () => readdirSync(join(folder, 'tags')).sort() };
}

async function runKeeping(kept: string, host = hostname()): Promise<RunStore> {
  const data = madeUpRun({ items: 1, arms: { a: () => 1 }, plan: { environments: { task: ENVIRONMENT } } });
  const checks = [{ kept, host, fault: 'No reward.', leftProcesses: false }];
  const run = await storeRun(scratchFolder(), data, () => ({ checks }));
  await run.store.put(run.key('state.json'), JSON.stringify(data.state));
  return run;
}

const gc = ({ storage }: RunStore, options: GcOptions = { runsOlderThan: 0 }) =>
  collectGarbage(storage, options, () => Promise.resolve(false));

afterEach(() => {
  process.env.PATH = PATH;
});

test("removes a failed check's image with its run, and not before", async () => {
  const { tags } = standInEngines();
  const run = await runKeeping(OWN);

  await gc(run, {});
  const planned = await gc(run, { runsOlderThan: 0, dryRun: true });
  expect(planned.freed).toContainEqual({ kind: 'image', name: OWN, bytes: null });
  expect(tags()).toEqual(['22', 'aa', 'bb']);

  expect((await gc(run)).freed).toContainEqual({ kind: 'image', name: OWN, bytes: null });
  expect(tags()).toEqual(['22', 'bb']);
});

test('removes the image of a run whose deletion was cut short', async () => {
  const { tags } = standInEngines();
  const run = await runKeeping(OWN);
  await beginDeletion(run);

  await gc(run, {});
  expect(tags()).toEqual(['22', 'bb']);
});

test('removes no image that Assay did not keep, though an attempt names it', async () => {
  const { tags } = standInEngines();

  await gc(await runKeeping('node:22'));
  expect(tags()).toEqual(['22', 'aa', 'bb']);
});

test('names an image that it cannot remove, and says nothing of one that has gone', async () => {
  const { folder } = standInEngines();
  rmSync(join(folder, 'tags/aa'));

  expect(await gc(await runKeeping(OWN))).toMatchObject({ freed: [{ kind: 'run' }], kept: [] });
  expect((await gc(await runKeeping(OWN, 'worker-2'))).kept).toEqual([
    { name: `image ${OWN}`, reason: 'it is on worker-2. Remove it there with your engine.' },
  ]);

  writeFiles(folder, { down: '' });
  expect((await gc(await runKeeping(OWN))).kept[0]?.reason).toContain(`"podman rmi ${OWN}"`);
});
