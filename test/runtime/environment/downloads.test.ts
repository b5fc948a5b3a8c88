import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it } from '@jest/globals';
import { OWNER_MARK, scratchRoot } from '../../../lib/base/folders.js';
import { Workbench } from '../../../lib/operations/generate-tasks/workbench.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { storedLayers, tarballOf } from '../../support/environment.js';
import { atEnd, commit, scratchFolder, scratchRepository } from '../../support/scratch.js';

const scratchFolders = async () =>
  readdirSync(await scratchRoot()).filter((name) => name.startsWith(`${OWNER_MARK}-`));

it('downloads a package once for all the commits that have it, and keeps no cache afterwards', async () => {
  const asked: string[] = [];
  const registry = createServer(({ headers, url = '' }, response) => {
    const [name = '', isTarball] = url.slice(1).split('.');
    const dist = { tarball: `http://${headers.host ?? ''}/${name}.tgz` };
    asked.push(url);
    response.setHeader('content-type', isTarball ? 'application/octet-stream' : 'application/json');
    response.end(
      isTarball
        ? tarballOf(scratchFolder(), { name }, {})
        : JSON.stringify({ name, versions: { '1.0.0': { name, version: '1.0.0', dist } } }),
    );
  });
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => registry.close());

  const { port } = registry.address() as AddressInfo;
  process.env.HOME = scratchFolder({
    '.npmrc': `registry=http://127.0.0.1:${port}/\naudit=false\nupdate-notifier=false\n`,
  });
  const root = scratchRepository({ 'assay/config.json': { sandbox: { isolation: 'namespace' } } });
  const bench = new Workbench(await openProject({ repo: root }));
  const before = await scratchFolders();

  for (const dependencies of [{ one: '1' }, { one: '1', two: '1' }])
    await bench.placeOf({ kind: 'commit', commit: commit(root, { 'package.json': { dependencies } }) });
  await bench.close();

  expect(storedLayers(root)).toHaveLength(2);
  expect(asked).toEqual(['/one', '/one.tgz', '/two', '/two.tgz']);
  expect(await scratchFolders()).toEqual(before);
});
