import { cpSync, existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { execa } from 'execa';
import { packagePath } from '../../lib/base/package-paths.js';
import type { Cli } from '../support/cli.js';
import type { Files } from '../support/files.js';
import { testProject } from '../support/project.js';
import { sampleFiles, shellAgent } from '../support/samples.js';
import { commit, scratchFolder, writeFiles } from '../support/scratch.js';

const INSTALL_TIMEOUT_MS = 400_000;

const PROGRAM = `
import { renderMarkdown, rows, startRun, type Report } from 'assay-bench';

const run = await startRun({ repo: process.argv[2], agents: ['api'], models: ['offline'], arms: ['grep'], limit: 2, reps: 1 });
const report: Report = await run.finished();
console.log(report.run.status, (await rows({ repo: process.argv[2], run: run.id })).length, renderMarkdown(report).length > 0);
`;

const EXTENSION = `
import { readFileSync } from 'node:fs';
import type { Extension, ExtensionGrader } from 'assay-bench';

const cites: ExtensionGrader = {
  grade: ({ item, answer }) => ({ score: Number(item.gt.every((path) => answer.includes(path))), detail: 'cited' }),
};
export const graders = { cites };

export const sources = {
  names: {
    load: () =>
      readFileSync('assay/names.txt', 'utf8').split('\\n').map((line) => {
        const [name = '', gt] = line.split(' ');
        return { id: name, cls: 'lookup', prompt: 'Where is ' + name + ' defined?', grader: { type: 'cites', gt } };
      }),
  },
} satisfies Extension['sources'];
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
  await execa('npm', ['install', '--no-audit', `./${filename}`], { cwd: prefix });

  cli = testProject({}, { PATH: [join(prefix, 'node_modules/.bin'), process.env.PATH].join(delimiter) });
  cpSync(realpathSync(packagePath('node_modules', 'execa', 'lib')), join(cli.root, 'lib'), {
    recursive: true,
  });
  commit(cli.root, {});
}, INSTALL_TIMEOUT_MS);

/** Compiles a file beside the installed package, as its user would. */
function compile(file: string) {
  const types = ['--types', 'node', '--typeRoots', packagePath('node_modules', '@types')];
  const flags = ['--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2023', ...types];
  return execa(packagePath('node_modules', '.bin', 'tsc'), [...flags, file], { cwd: prefix });
}

/** A repository, and the means to run the installed command in it. */
function userProject(files: Files) {
  const project = testProject(files);
  const assay = (...args: string[]) =>
    execa(join(prefix, 'node_modules/.bin/assay'), args, {
      cwd: project.root,
      env: { ...registrySettings(), ...project.env },
      extendEnv: false,
    });
  return { project, assay };
}

/** How npm reaches its registry on this machine, since a test's home is fresh. */
function registrySettings() {
  const settings = Object.entries(process.env).filter(([name]) =>
    /^npm_config_|_proxy$|^node_extra_ca_certs$/i.test(name),
  );
  return { npm_config_userconfig: join(homedir(), '.npmrc'), ...Object.fromEntries(settings) };
}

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
});

it('is a typed library too', async () => {
  writeFiles(prefix, { 'program.ts': PROGRAM });
  await compile('program.ts');

  const project = testProject(sampleFiles(2, {}));
  const { stdout } = await execa(process.execPath, ['program.js', project.root], {
    cwd: prefix,
    env: project.env,
    extendEnv: false,
  });
  expect(stdout).toBe('complete 2 true');
});

it("runs a grader and a source from a typed file of the user's own", async () => {
  writeFiles(prefix, { 'mine.ts': EXTENSION, 'wrong.ts': EXTENSION.replace('score:', 'points:') });
  await compile('mine.ts');
  await expect(compile('wrong.ts')).rejects.toThrow(/'score' is missing/);

  const { project, assay } = userProject({
    'src/pay.js': 'export function chargeCard() {}\n',
    'assay/config.json': { extensions: ['assay/extensions/mine.ts'] },
    'assay/extensions/mine.ts': EXTENSION,
    'assay/names.txt': 'chargeCard src/pay.js\nrefundCard src/refund.js',
  });
  await assay(
    'run',
    '--set',
    'names',
    '--agents',
    'api',
    '--models',
    'offline',
    '--arms',
    'grep',
    '--reps',
    '1',
    '--run-id',
    'own',
  );

  expect(
    Object.fromEntries(project.rows('own').map((row) => [row.id, [row.score, row.grade_detail]])),
  ).toEqual({
    chargeCard: [1, 'cited'],
    refundCard: [0, 'cited'],
  });
});

it('gives a task a package that Assay no longer installs, at its pinned version', async () => {
  const { project, assay } = userProject({
    'assay/config.json': {
      agents: { idle: shellAgent('node -p "require(\'stemmer/package.json\').version"; touch done') },
    },
    'assay/tasks/quick/stem-spec.md':
      '---\ncheck: test -f done\npackages: [stemmer]\n---\n\nMake the file.\n',
    'assay/tasks/quick/stem/fixture/README.md': 'Empty.',
    'assay/tasks/quick/stem/solution/done': '',
  });
  await assay('run', '--tier', 'quick', '--agents', 'idle', '--run-id', 'stem', '--yes');

  expect(existsSync(join(prefix, 'node_modules', 'stemmer'))).toBe(false);
  expect(project.rows('stem')).toMatchObject([{ score: 1, answer: expect.stringContaining('2.0.1') }]);
});
