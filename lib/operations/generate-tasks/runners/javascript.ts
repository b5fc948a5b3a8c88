import { posix } from 'node:path';
import { compact, mapValues } from 'es-toolkit';
import { objectOf, parseJson, textOf, type JsonObject } from '../../../base/json.js';
import { withFiles } from '../../../sources/tasks/test-files.js';
import { flagsOf, isBuild, stepsOf, variablesOf } from './package-scripts.js';
import {
  filesIn,
  inFolder,
  JSON_REPORT,
  TEXT_REPORT,
  XML_REPORT,
  type Runner,
  type Selection,
} from './runner.js';

interface Framework {
  /** The package that has its program. */
  name: string;
  /** How a test file imports it. */
  imported: RegExp;
  /** How a script starts it. */
  started: RegExp;
  /** `step` is the project's own start of it. `program` gives the command of a package's program. */
  command(step: string, program: (name: string) => string): string[];
  report: string;
  /** A flag that keeps the runner's own arguments from a test that reads the command line. */
  hidesArguments?: string;
  /** It takes a path that does not begin with `./` for a part of a name. */
  needsDotPaths?: true;
}

const NODE_VALUED = /^(--(import|require|(experimental-)?loader|conditions|env-file)|-r)$/;
const NODE_PLAIN = /^--(experimental-(?!test-cov)|expose-gc|no-warnings)/;

const READS_ARGUMENTS = /\.parse(Async)?\(\)|process\.argv/;

const FRAMEWORKS: Framework[] = [
  {
    name: 'vitest',
    imported: /['"]vitest['"]/,
    started: /\bvitest\b/,
    command: (step, program) => [
      `${program('vitest')} run`,
      ...flagsOf(step, /^(--(config|environment|pool)|-c)$/, /^--(globals|dom)$/),
      `--coverage.enabled=false --reporter=default --reporter=junit --outputFile.junit=${XML_REPORT} {files}`,
    ],
    report: XML_REPORT,
  },
  {
    name: 'jest',
    imported: /['"]@jest\/globals['"]/,
    started: /\bjest\b/,
    command: (step, program) => [
      ...(/node.* --experimental-vm-modules/.test(step) ? ['NODE_OPTIONS=--experimental-vm-modules'] : []),
      program('jest'),
      ...flagsOf(step, /^(--(config|env|testEnvironment)|-c)$/),
      `--ci --coverage=false --json --outputFile=${JSON_REPORT} --runTestsByPath {files}`,
    ],
    report: JSON_REPORT,
    // With this, even a lone file runs in a worker.
    hidesArguments: '--workerIdleMemoryLimit=4GB',
  },
  {
    name: 'mocha',
    imported: /['"]mocha['"]/,
    started: /\b_?mocha\b/,
    command: (step, program) => [
      program('mocha'),
      ...flagsOf(
        step,
        /^(--(require|import|loader|ui|timeout|config|file|compilers)|-[rutn])$/,
        /^--(check-leaks|exit)$/,
      ),
      `--reporter xunit --reporter-options output=${XML_REPORT} {files}`,
    ],
    report: XML_REPORT,
  },
  {
    name: 'ava',
    imported: /['"]ava['"]/,
    started: /\bava\b/,
    command: (step, program) => [
      program('ava'),
      ...flagsOf(step, /^--config$/),
      `--tap {files} > ${TEXT_REPORT}`,
    ],
    report: TEXT_REPORT,
  },
  {
    name: 'bun',
    imported: /['"]bun:test['"]/,
    started: /\bbun test\b/,
    command: (step) => [
      'bun test',
      ...flagsOf(step, /^--preload$/),
      `--reporter=junit --reporter-outfile=${XML_REPORT} {files}`,
    ],
    report: XML_REPORT,
    needsDotPaths: true,
  },
  {
    name: 'node',
    imported: /['"]node:test['"]/,
    started: /\b(node|tsx)\b.* --test\b/,
    command: (step, program) => [
      /(^|\s)tsx .*--test/.test(step) && !/\bnode\b/.test(step) ? program('tsx') : program('node'),
      ...flagsOf(step, NODE_VALUED, NODE_PLAIN),
      '--test --test-reporter=spec --test-reporter-destination=stdout',
      `--test-reporter=junit --test-reporter-destination=${XML_REPORT} {files}`,
    ],
    report: XML_REPORT,
  },
];

function programIn({ tree, folder }: Selection, name: string): string {
  // From version 2, Yarn may keep no `node_modules`, and then only its own commands find the packages.
  if (tree.files.has('.yarnrc.yml')) return `yarn ${name}`;
  if (name === 'node') return name;
  return folder === '.' ? `node_modules/.bin/${name}` : `npx --no -- ${name}`;
}

function frameworkOf(tests: string[], steps: string[], manifests: JsonObject[]): Framework | undefined {
  const installed = manifests.flatMap(({ devDependencies, dependencies }) =>
    Object.keys({ ...objectOf(dependencies), ...objectOf(devDependencies) }),
  );

  return (
    FRAMEWORKS.find(({ imported }) => tests.every((text) => imported.test(text))) ??
    steps.flatMap((step) => FRAMEWORKS.filter(({ started }) => started.test(step)))[0] ??
    FRAMEWORKS.find(({ imported }) => tests.some((text) => imported.test(text))) ??
    FRAMEWORKS.find(({ name }) => installed.includes(name)) ??
    // A test that is a plain program passes or fails as a whole.
    (steps.every((step) => /^node /.test(step)) ? FRAMEWORKS.find(({ name }) => name === 'node') : undefined)
  );
}

export const javascript: Runner = {
  manifests: ['package.json'],

  async checks(selection) {
    const { tree, folder, files } = selection;
    const read = async (at: string) => objectOf(parseJson(await tree.text(posix.join(at, 'package.json'))));
    const [own, root] = [await read(folder), await read('.')];
    const scripts = mapValues(objectOf(own.scripts), textOf);
    const names = ['test', ...Object.keys(scripts).filter((name) => /^(test|unit|spec)/.test(name))];
    const steps = names.flatMap((name) => stepsOf(scripts, name));

    await tree.load(files);
    const tests = await Promise.all(files.map((path) => tree.text(path)));
    const framework = frameworkOf(tests, steps, [own, root]);
    if (!framework) return [];

    const index = steps.findIndex((step) => framework.started.test(step));
    const step = steps[index] ?? '';
    const words = [...variablesOf(step), ...framework.command(step, (name) => programIn(selection, name))];
    const paths = filesIn(selection).map((path) => (framework.needsDotPaths ? `./${path}` : path));
    const command = withFiles(words.join(' '), paths);

    // Some tests import what a build makes.
    const builds = steps.slice(0, Math.max(index, 0)).filter(isBuild);
    const built =
      builds.length > 0
        ? `(PATH="$PWD/node_modules/.bin:$PATH"; ${builds.join('; ')})`
        : scripts.build && 'npm run build';
    const hiding = tests.some((text) => READS_ARGUMENTS.test(text)) && framework.hidesArguments;
    return compact([command, built && `{ ${built}; ${command}; }`, hiding && `${command} ${hiding}`]).map(
      (each) => inFolder(folder, each, framework.report),
    );
  },
};
