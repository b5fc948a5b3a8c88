import picomatch from 'picomatch';
import { shellWord } from '../../base/shell.js';

export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  const matches = picomatch([...globs], { dot: true });
  return (path) => matches(path);
}

const TEST_NAMES = [
  '*.{test,spec}.*',
  '*_test.*',
  'test_*.py',
  '{test,tests}.{js,cjs,mjs,py,rs,sh}',
  '*_spec.rb',
  '*Test.{java,kt,php}',
];
const TEST_FOLDERS = ['**/{test,tests,__tests__,__snapshots__,testdata}/**', '{spec,e2e}/**'];

/** Files that a test runner reads by itself, or that can take the runner's place. */
const CONFIGURATION = [
  '{jest,vitest,vite,ava,karma,playwright,cypress,babel,eslint,node}.config.*',
  '{jest,vitest}.{setup,workspace}.*',
  '{.mocharc,.babelrc,.eslintrc,.nycrc,.c8rc,.yarnrc}*',
  '{.swcrc,.taprc,.npmrc,.rspec,mocha.opts,bunfig.toml}',
  '{tsconfig,phpunit}*.{json,xml,xml.dist}',
  '{conftest,sitecustomize,usercustomize,noxfile}.py',
  '{pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,setup.cfg}',
  '{__mocks__,.cargo}/**',
];
const RUNNERS = ['**/node_modules/**', '{pytest,unittest}.py', '{pytest,_pytest,unittest,.venv,venv}/**'];

const anywhere = (globs: string[]) => globs.map((glob) => `**/${glob}`);

/** Whether a file's name follows a convention for tests, such as `*.test.js`. */
export const isNamedTest = matcherOf(anywhere(TEST_NAMES));

/** A test, or its data or support code. */
export const isTestFile = matcherOf([...anywhere(TEST_NAMES), ...TEST_FOLDERS]);

export const isTestConfiguration = matcherOf([...anywhere(CONFIGURATION), ...RUNNERS]);

/** A test or its configuration, as opposed to the work that it tests. */
export const isTestOrTestSetting = (path: string) => isTestFile(path) || isTestConfiguration(path);

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go|rb|rs|java|kt|php|sh)$/;

/** The files to hand to a test runner: those named as tests, or failing that any code in a test folder. */
export function runnableTests(paths: readonly string[]): string[] {
  const code = paths.filter(
    (path) => SOURCE_FILE.test(path) && isTestFile(path) && !isTestConfiguration(path),
  );
  return code.some(isNamedTest) ? code.filter(isNamedTest) : code;
}

/** Quotes paths for the shell, so that none can be taken for an option. */
export function asArguments(paths: readonly string[]): string {
  return paths.map((path) => shellWord(path.startsWith('-') ? `./${path}` : path)).join(' ');
}

/** Puts paths, quoted for the shell, wherever a command has `{files}`. */
export function withFiles(command: string, paths: readonly string[]): string {
  return command.replaceAll('{files}', () => asArguments(paths));
}
