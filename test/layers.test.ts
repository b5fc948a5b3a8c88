import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from '@jest/globals';
import { uniq } from 'es-toolkit';
import { execa } from 'execa';
import { packagePath } from '../lib/base/package-paths.js';
import type { Files } from './support/files.js';
import { scratchFolder } from './support/scratch.js';

/** What the lint says of a tree that has only these files. */
async function lint(files: Files) {
  const root = scratchFolder(files);
  symlinkSync(packagePath('node_modules'), join(root, 'node_modules'));

  const args = [
    '--config',
    packagePath('.dependency-cruiser.js'),
    ...uniq(Object.keys(files).map((file) => dirname(file))),
  ];
  const { failed, stdout } = await execa(packagePath('node_modules', '.bin', 'depcruise'), args, {
    cwd: root,
    reject: false,
  });
  return {
    failed,
    rules: [...stdout.matchAll(/error ([\w-]+): (\S+)/g)]
      .map(([, rule, file]) => `${rule ?? ''} ${file ?? ''}`)
      .sort(),
  };
}

const TYPE = 'export type Thing = string;';
const usesType = (path: string) => `import type { Thing } from '${path}';\nexport type Other = Thing;`;

it('fails the lint for an import that points up, a cycle, an unlisted folder and a workflow beyond domain', async () => {
  const found = await lint({
    'lib/base/low.ts': TYPE,
    'lib/domain/down.ts': usesType('../base/low.js'),
    'lib/engine/cell/high.ts': TYPE,
    'lib/domain/up.ts': usesType('../engine/cell/high.js'),
    'lib/engine/planner/higher.ts': TYPE,
    'lib/engine/cell/sideways.ts': usesType('../planner/higher.js'),
    'lib/storage/runs/a.ts': "import './b.js';",
    'lib/storage/runs/b.ts': "import './a.js';",
    'lib/helpers/stray.ts': TYPE,
    'lib/operations/init/user.ts': usesType('../../helpers/stray.js'),
    'workflows/impure.ts': usesType('../lib/base/low.js'),
    'workflows/pure.ts': "import '../lib/domain/down.js';",
  });

  expect(found).toEqual({
    failed: true,
    rules: [
      'cycle lib/storage/runs/a.ts',
      'layer-order lib/domain/up.ts',
      'layer-order lib/engine/cell/sideways.ts',
      'unlisted lib/operations/init/user.ts',
      'workflows-domain workflows/impure.ts',
    ],
  });
});
