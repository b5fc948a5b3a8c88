import { commit, git, scratchRepository, type Files } from './scratch.js';

export const TEST_HEADER = "const assert = require('node:assert');\nconst test = require('node:test');\n";

const OPERATIONS = { add: '+', subtract: '-', multiply: '*', divide: '/', remainder: '%', power: '**' };

const sourceOf = (name: string, operator: string) =>
  `exports.${name} = function (left, right) {\n  if (typeof left !== 'number' || typeof right !== 'number') return null; // Not for ${name}.\n  return Number(left ${operator} right).valueOf();\n};\n`;

/** The files of a change that adds one operation, with its tests. */
export function operation(name: keyof typeof OPERATIONS, more = ''): Files {
  const right = { add: 9, subtract: 5, multiply: 14, divide: 3.5, remainder: 1, power: 49 }[name];
  const tests = [
    `test('${name} works', () => assert.equal(require('../lib/${name}.js').${name}(7, 2), ${right}));`,
    `test('${name} refuses a text', () => assert.equal(require('../lib/${name}.js').${name}('7', 2), null));`,
    `test('${name} refuses another', () => assert.equal(require('../lib/${name}.js').${name}(7, '2'), null));`,
  ];
  return {
    [`lib/${name}.js`]: sourceOf(name, OPERATIONS[name]),
    [`test/${name}.test.js`]: `${TEST_HEADER}${tests.join('\n')}\n${more}`,
  };
}

/** Merges a branch of some commits into the current one. */
export function mergeBranch(root: string, message: string, work: () => void): string {
  git(root, 'checkout', '--quiet', '--detach');
  work();
  const tip = git(root, 'rev-parse', 'HEAD');
  git(root, 'checkout', '--quiet', '-');
  git(root, 'merge', '--quiet', '--no-ff', '--message', message, tip);
  return git(root, 'rev-parse', 'HEAD');
}

/** A project with a lone commit, a squash and a merged pull request. */
export function projectWithHistory(): { root: string; lone: string; squash: string; merge: string } {
  const root = scratchRepository({ 'package.json': { scripts: { test: 'eslint . && node --test' } } });
  const alwaysFails = "test('needs a network', () => assert.fail());\ntest('was right before', () => {});\n";

  const lone = commit(root, operation('add', alwaysFails), 'Add sums');
  commit(root, { 'README.md': 'Sums.' }, 'Describe it');
  const squash = commit(
    root,
    operation('subtract'),
    'feat(maths): subtract (#7)\n\nPeople owe money. It calls `valueOf()` on the result.\n\n* wip\n\nCo-authored-by: Assay <assay@example.invalid>',
  );
  const merge = mergeBranch(root, 'Merge pull request #8 from team/times\n\nMultiply numbers', () => {
    for (const [path, text] of Object.entries(operation('multiply'))) commit(root, { [path]: text }, 'wip');
  });
  return { root, lone, squash, merge };
}
