import { cpSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { execa } from 'execa';
import { packagePath } from '../../lib/base/package-paths.js';
import type { Cli } from '../support/cli.js';
import { testProject } from '../support/project.js';
import { commit, scratchFolder, writeFiles } from '../support/scratch.js';

const INSTALL_TIMEOUT_MS = 400_000;

const PROGRAM = `
import { renderMarkdown, rows, startRun, type Report } from 'assay-bench';

const run = await startRun({ repo: process.argv[2], agents: ['api'], models: ['offline'], arms: ['grep'], limit: 2, reps: 1 });
const report: Report = await run.finished();
console.log(report.run.status, (await rows({ repo: process.argv[2], run: run.id })).length, renderMarkdown(report).length > 0);
`;

let prefix: string;
let packed: string[];
let cli: Cli;

beforeAll(async () => {
  prefix = scratchFolder({ 'package.json': { type: 'module' } });
  const { stdout } = await execa(
    'npm',
    ['pack', '--json', '--foreground-scripts=false', '--pack-destination', prefix],
    { cwd: packagePath() },
  );
  const [{ filename, files }] = JSON.parse(stdout) as [{ filename: string; files: { path: string }[] }];
  packed = files.map(({ path }) => path);
  await execa('npm', ['install', '--no-audit', '--prefer-offline', `./${filename}`], { cwd: prefix });

  cli = testProject({}, { PATH: [join(prefix, 'node_modules/.bin'), process.env.PATH].join(delimiter) });
  cpSync(realpathSync(packagePath('node_modules', 'execa', 'lib')), join(cli.root, 'lib'), {
    recursive: true,
  });
  commit(cli.root, {});
}, INSTALL_TIMEOUT_MS);

it('packs only what it needs', () => {
  expect(new Set(packed.map((path) => path.split('/')[0]))).toEqual(
    new Set(['dist', 'config', 'package.json', 'README.md', 'LICENSE', 'NOTICE']),
  );
});

it("runs the tutorial's commands from the installed package, on another repository", async () => {
  const tutorial = readFileSync(packagePath('docs', 'tutorial.md'), 'utf8');
  const script = [...tutorial.matchAll(/```sh\n([^]*?)```/g)].map(([, block]) => block).join('');

  const { stdout } = await execa('sh', ['-ec', script], { cwd: cli.root, env: cli.env, extendEnv: false });

  expect(script).toMatch(/assay init[^]*assay run[^]*assay report/);
  expect(stdout).toMatch(/bm25 vs grep[^]*current vs base/);
  expect(cli.rows('first').map(({ outcome }) => outcome)).toEqual(Array(18).fill('ok'));
}, 300_000);

it('is a typed library too', async () => {
  writeFiles(prefix, { 'program.ts': PROGRAM });
  const types = ['--types', 'node', '--typeRoots', packagePath('node_modules', '@types')];
  const compile = [
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    ...types,
    'program.ts',
  ];
  await execa(packagePath('node_modules', '.bin', 'tsc'), compile, { cwd: prefix });

  const { stdout } = await execa(process.execPath, ['program.js', cli.root], {
    cwd: prefix,
    env: cli.env,
    extendEnv: false,
  });
  expect(stdout).toBe('complete 2 true');
});
