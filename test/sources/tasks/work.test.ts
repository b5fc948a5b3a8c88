import { describe, expect, test } from '@jest/globals';
import { scratchRepository } from '../../support/scratch.js';
import { NODE_CHECK, openTask, RIGHT_ADD, taskFiles } from '../../support/task-bench.js';

const SOLVE = 'mkdir -p web/src/lib; echo new > web/src/lib/slug.js; echo fixed > old.js';
const COMMIT = 'git add -Af; git -c user.name=a -c user.email=a@example.invalid commit -qm Work';

function namedTask(name: string, title: string, assertion = "require('../add.js').add(2, 3) === 5") {
  return taskFiles(name, [`check: ${NODE_CHECK} checks/add.test.js`, 'check_report: report.xml'], {
    'fixture/add.js': 'exports.add = () => 0;',
    'solution/add.js': RIGHT_ADD,
    'checks/add.test.js': `require('node:test')(${title}, () => require('node:assert').ok(${assertion}));`,
  });
}

const LETTERS = "require('node:crypto').randomUUID().replace(/\\d/g, 'x').replaceAll('-', '')";
const root = scratchRepository({
  ...taskFiles('slug', ['check: grep new web/src/lib/slug.js && grep fixed old.js'], {
    'fixture/.gitignore': 'lib/\n',
    'fixture/old.js': 'broken\n',
    'solution/old.js': 'fixed\n',
    'solution/web/src/lib/slug.js': 'new\n',
  }),
  ...taskFiles('output', ['check: test -e tools/build/make.js && test ! -e dist'], {
    'fixture/.gitignore': 'build/\ndist/\n',
    'solution/tools/build/make.js': '',
  }),
  ...namedTask('timed', '`adds at ${new Date().toISOString()}, in ${performance.now()} ms`'),
  ...namedTask('random', `\`adds in /tmp/run-\${${LETTERS}}/data\``),
  ...namedTask('idle', `\`passes as \${${LETTERS}}\``, 'true'),
});

describe("a patch holds the agent's work", () => {
  test.each([
    ['in a folder that .gitignore matches', SOLVE],
    ['committed on a branch', `git checkout -qb work; ${SOLVE}; ${COMMIT}`],
    [
      'left on a branch that is not checked out',
      `git checkout -qb work; ${SOLVE}; ${COMMIT}; git checkout -q main`,
    ],
    ['left in the stash', `${SOLVE}; git -c user.name=a -c user.email=a@example.invalid stash -q --all`],
    [
      'left on a branch, before something else was stashed',
      `git checkout -qb work; ${SOLVE}; ${COMMIT}; git checkout -q main; sleep 1; echo x > other; git -c user.name=a -c user.email=a@example.invalid stash -qu`,
    ],
    [
      'beside files that it made unreadable',
      `${SOLVE}; mkdir shut; echo x | tee secret > shut/a; chmod 0 secret shut`,
    ],
    ['committed and then reset', `${SOLVE}; ${COMMIT}; git reset -q HEAD^`],
    ['in a repository made anew', `rm -rf .git; git init -q; ${SOLVE}; ${COMMIT}`],
    ['in nested repositories', `${SOLVE}; git init -q web; cd web/src; git init -q; ${COMMIT}`],
    [
      'that it told git to ignore',
      `echo '*' > .gitignore; mkdir -p .git/info; echo '*' > .git/info/exclude; ${SOLVE}`,
    ],
    [
      'that it marked as unchanged',
      `git update-index --assume-unchanged old.js; git config core.bare true; ${SOLVE}`,
    ],
    [
      'under attributes that convert it',
      `echo '* text working-tree-encoding=UTF-16 -diff' > .gitattributes; ${SOLVE}`,
    ],
    ['beside a pipe and a name that is not UTF-8', `mkfifo pipe; echo x > "$(printf 'caf\\351')"; ${SOLVE}`],
  ])('%s', async (_name, script) => {
    expect(await (await openTask(root, 'slug')).grade({}, script)).toMatchObject({ score: 1 });
  });

  test('or says where the rest of it is', async () => {
    const script = `git checkout -qb work; ${SOLVE}; ${COMMIT}; git checkout -q main; echo x > NOTES.md`;
    expect(await (await openTask(root, 'slug')).grade({}, script)).toMatchObject({
      score: 0,
      notes: [expect.stringContaining('It lacks what is in its branch "work"')],
    });
  });

  test("without ignored output, except where the task's solution writes", async () => {
    const files = { 'tools/build/make.js': '', 'dist/bundle.js': '' };
    expect(await (await openTask(root, 'output')).grade(files)).toMatchObject({ score: 1 });
  });
});

describe("a test's name that changes from run to run", () => {
  test.each(['timed', 'random'])(
    'passes right work and still fails an early exit, when it is %s',
    async (name) => {
      const task = await openTask(root, name);
      expect(await task.prove()).toEqual({ tests: [expect.stringContaining('adds')] });

      expect(await task.grade({ 'add.js': RIGHT_ADD })).toMatchObject({ score: 1, notes: [] });
      expect(await task.grade({ 'add.js': 'process.exit(0);' })).toMatchObject({ score: 0 });
    },
  );

  test('does not hide a check that passes with no change', async () => {
    const proof = await (await openTask(root, 'idle')).prove();
    expect(proof).toMatchObject({ flaw: { problem: 'the check passes with no change' } });
  });
});
