import { readlinkSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { ensureTree, treeFolder } from '../../../lib/storage/runs/trees.js';
import { folderStore } from '../../../lib/storage/store/folder-store.js';
import { scratchFolder } from '../../support/scratch.js';

it("gives another machine a tree's links as they were, also those that lead out of it", async () => {
  const store = { ...folderStore(scratchFolder()), remote: true };
  const links = { python: '/opt/python/bin/python3', member: '../../packages/member' };

  await ensureTree({ stateDir: scratchFolder(), store }, 'tree', async (folder) => {
    for (const [name, target] of Object.entries(links)) await symlink(target, join(folder, name));
  });
  const folder = await treeFolder({ stateDir: scratchFolder(), store }, 'tree');

  expect(Object.keys(links).map((name) => readlinkSync(join(folder, name)))).toEqual(Object.values(links));
});
