import { join } from 'node:path';
import { execa } from 'execa';
import type { Confinement } from '../lib/runtime/sandbox/choose-isolation.js';
import { inFreshSandbox } from '../lib/sources/tasks/check/workspace.js';
import { prepareCommit } from '../test/support/environment.js';
import { commit, type Files } from '../test/support/files.js';
import { BASE_IMAGE, ENGINE_ENV } from '../test/support/isolation.js';
import { sourcePages } from '../test/support/source-text.js';
import { repeat, type Figure } from './figure.js';
import { withProject } from './project.js';

const COMMITS = 20;
const SOURCE_FILES = 500;
const OPENINGS = 9;

/** Writes 1 GB, as 2,000 packages of 20 files. */
const INSTALL = `
  const fs = require('node:fs');
  for (let file = 0; file < 40000; file++) {
    const folder = 'node_modules/package-' + (file % 2000);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(folder + '/' + file + '.js', require('node:crypto').randomBytes(25000));
  }`;

function projectFiles(environment: object): Files {
  return {
    ...Object.fromEntries(
      sourcePages(SOURCE_FILES, 5000).map((page, index) => [`src/${index % 25}/${index}.js`, page]),
    ),
    'install.js': INSTALL,
    'packages.lock': 'one',
    'assay/config.json': { environment: { setup: 'node install.js', ...environment } },
  };
}

async function storedMegabytes(root: string): Promise<number> {
  return Number.parseInt((await execa('du', ['-sm', join(root, '.assay')])).stdout, 10);
}

/** From asking for a task's workspace until a command in it has read a dependency. */
async function readiness(root: string, confinement: Confinement, atMost: number): Promise<Figure> {
  const { workspace } = await prepareCommit(root, 'HEAD', confinement);

  const samples = await repeat(OPENINGS, () => {
    const started = performance.now();
    return inFreshSandbox(workspace, async (sandbox) => {
      const { exitCode, stderr } = await sandbox.run({
        argv: ['cmp', '-s', 'node_modules/package-7/7.js', 'install.js'],
      });
      if (exitCode !== 1) throw new Error(`The dependency is not there. ${stderr}`);
      return (performance.now() - started) / 1000;
    });
  });
  const name = `A task's workspace with 1 GB of dependencies, under \`${confinement.isolation}\``;
  return { name, samples, unit: ' s', target: { atMost } };
}

export function measureEnvironment(): Promise<Figure[]> {
  return withProject(projectFiles({}), async ({ root }) => {
    const ready = await readiness(root, { isolation: 'namespace' }, 0.5);
    const one = await storedMegabytes(root);

    for (let number = 1; number < COMMITS; number++)
      await prepareCommit(root, commit(root, { 'src/changed.js': String(number) }));
    const all = await storedMegabytes(root);

    const name = `The disk of ${COMMITS} commits with one lock file, over that of one`;
    return [
      ready,
      {
        name,
        samples: [all / one],
        unit: '×',
        target: { atMost: 1.2 },
        detail: `${all} MB against ${one} MB`,
      },
    ];
  });
}

/** It needs the image that `npm run test:containers` makes. */
export function measureContainer(): Promise<Figure[]> {
  Object.assign(process.env, ENGINE_ENV);
  return withProject(projectFiles({ image: BASE_IMAGE }), async ({ root }) => [
    await readiness(root, { isolation: 'container', engine: 'podman' }, 2),
  ]);
}
