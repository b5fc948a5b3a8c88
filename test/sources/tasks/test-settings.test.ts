import { expect, test } from '@jest/globals';
import { restoreTestSettings } from '../../../lib/sources/tasks/check/manifests.js';
import { missingTests } from '../../../lib/sources/tasks/check/test-names.js';
import { readTests, reportOf } from '../../../lib/sources/tasks/check/test-report.js';
import { isTestConfiguration, isTestFile, withFiles } from '../../../lib/sources/tasks/test-files.js';

const readTestReport = async (text: string) => reportOf(await readTests(text));

const original = { scripts: { test: 'npm run unit', unit: 'jest' }, jest: { roots: ['test'] } };
const restore = (edited: object) =>
  restoreTestSettings('package.json', JSON.stringify(original), JSON.stringify(edited));

test('package.json keeps its other changes and loses those to the tests', () => {
  const edited = {
    type: 'module',
    mocha: {},
    scripts: { test: 'true', unit: 'true', pretest: 'x', start: 'node .' },
  };
  expect(JSON.parse(restore(edited) ?? '')).toEqual({
    ...original,
    type: 'module',
    scripts: { ...original.scripts, start: 'node .' },
  });
});

test('package.json is left alone when its test settings are', () => {
  expect(restore({ ...original, version: '2.0.0' })).toBeNull();
});

test('a deleted or broken package.json comes back', () => {
  expect(restoreTestSettings('package.json', '{}', null)).toBe('{}');
  expect(restoreTestSettings('package.json', '{}', '{')).toBe('{}');
});

test('pytest options that were added to pyproject.toml are dropped', () => {
  const restored = restoreTestSettings(
    'pyproject.toml',
    null,
    '[project]\nname = "a"\n[tool.pytest.ini_options]\naddopts = "--co"',
  );
  expect(restored).toContain('name = "a"');
  expect(restored).not.toContain('addopts');
});

test('tells tests and their configuration from source', () => {
  const tests = ['a/b.test.ts', 'test/data.json', 'pkg/a_test.go', 'test_a.py', 'spec/a_spec.rb'];
  const configuration = [
    'jest.config.cjs',
    'a/conftest.py',
    '.mocharc.yml',
    'src/__mocks__/a.js',
    'src/node_modules/a.js',
    '.npmrc',
  ];
  const source = [
    'lib/spec/document.ts',
    'src/latest.js',
    'lib/test-report.ts',
    'src/contest.py',
    'config.js',
  ];
  const all = [...tests, ...configuration, ...source];

  expect(all.filter(isTestFile)).toEqual(tests);
  expect(all.filter(isTestConfiguration)).toEqual(configuration);
});

test("a file's name stays a name in a command", () => {
  expect(withFiles('run {files}', ['-x.js', "a'; $& b.js"])).toBe("run ./-x.js 'a'\\''; $& b.js'");
});

test('a skipped, failed or broken test has not passed', async () => {
  const cases = ['', '<skipped/>', '<failure>a < b</failure>', '<error/>'].map(
    (inner, index) => `<testcase classname="c" name="${index}">${inner}</testcase>`,
  );
  expect(await readTestReport(`<testsuite name="s">${cases.join('')}</testsuite>`)).toEqual({
    passed: ['s > c > 0'],
    unpassed: expect.arrayContaining(['s > c > 1', 's > c > 2']),
  });
  expect(await readTestReport('{ "testResults": 7')).toEqual({ passed: [], unpassed: [] });
});

test('tests that share a name must each pass', () => {
  expect(missingTests(['a', 'a', 'b'], { passed: ['a', 'b', 'c'], unpassed: [] })).toEqual(['a']);
});

test('a test that failed or was skipped is never stood in for by one with another number', () => {
  expect(missingTests(['case 1'], { passed: ['case 2'], unpassed: ['case 1'] })).toEqual(['case 1']);
});
