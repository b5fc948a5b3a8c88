import { expect, it, jest } from '@jest/globals';
import { Workbench } from '../../lib/operations/generate-tasks/workbench.js';
import { workspaceFromStorage } from '../../lib/sources/tasks/check/workspace.js';
import { taskGrader } from '../../lib/sources/tasks/grader.js';
import { openProject } from '../../lib/storage/project/project.js';
import { generateSet } from '../support/generated-set.js';
import { commit, git, scratchRepository, writeFiles, type Files } from '../support/scratch.js';
import { useTools } from './tools.js';
import { JUNIT_POM } from './projects.js';

jest.setTimeout(900_000);
useTools();

const RIGHT = 'candidateAge >= minimumAge';
const WRONG = 'candidateAge > minimumAge';

interface Project {
  runner: string;
  command: RegExp;
  /** `cases` are the ages to test, each of which is adult. */
  files: (condition: string, cases: number[]) => Files;
}

const each = (cases: number[], text: (age: number) => string) => cases.map(text).join('\n');

function javascript(runner: string, manifest: object, header: string, more: Files = {}): Project {
  const test = (age: number) =>
    `test('adult at ${age}', (${runner === 'ava' ? 't' : ''}) => { ${runner === 'ava' ? 't.true' : 'assert.ok'}(isAdult(${age}, 18)); });`;
  return {
    runner,
    command: new RegExp(`\\b${runner}\\b`),
    files: (condition, cases) => ({
      'package.json': manifest,
      'rules.js': `exports.isAdult = function (candidateAge, minimumAge) {\n  return ${condition};\n};\n`,
      [runner === 'vitest' ? 'rules.test.mjs' : 'rules.test.js']:
        `${header}\nconst assert = require('assert');\nconst { isAdult } = require('./rules.js');\n${each(cases, test)}\n`,
      ...more,
    }),
  };
}
const using = (name: string, version: string, script = name) => ({
  scripts: { test: `eslint . && ${script}` },
  devDependencies: { [name]: version },
});

const python = (runner: string, more: Files, tests: (cases: number[]) => string): Project => ({
  runner,
  command: new RegExp(`-m ${runner}`),
  files: (condition, cases) => ({
    'rules.py': `def is_adult(candidateAge, minimumAge):\n    return ${condition}\n`,
    'tests/test_rules.py': `from rules import is_adult\n${tests(cases)}\n`,
    ...more,
  }),
});

const java = (runner: string, command: RegExp, more: Files): Project => ({
  runner,
  command,
  files: (condition, cases) => ({
    'src/main/java/app/Rules.java': `package app;\npublic class Rules {\n  static boolean isAdult(int candidateAge, int minimumAge) {\n    return ${condition};\n  }\n}\n`,
    'src/test/java/app/RulesTest.java': `package app;\npublic class RulesTest {\n${each(cases, (age) => `  @org.junit.Test public void at${age}() { org.junit.Assert.assertTrue(Rules.isAdult(${age}, 18)); }`)}\n}\n`,
    ...more,
  }),
});

const PROJECTS: Project[] = [
  javascript('vitest', using('vitest', '3'), "import { test } from 'vitest';"),
  javascript('jest', using('jest', '29'), ''),
  javascript('mocha', using('mocha', '10', 'mocha --ui tdd'), ''),
  javascript('ava', using('ava', '6'), "const test = require('ava');"),
  javascript(
    'bun',
    { packageManager: 'bun@1.3.0', scripts: { test: 'bun test' } },
    "const { test } = require('bun:test');",
  ),
  python('pytest', { 'requirements.txt': 'pytest\n' }, (cases) =>
    each(cases, (age) => `def test_at_${age}():\n    assert is_adult(${age}, 18)`),
  ),
  python(
    'unittest',
    { 'requirements.txt': '' },
    (cases) =>
      `import unittest\nclass Rules(unittest.TestCase):\n${each(cases, (age) => `    def test_at_${age}(self):\n        """Says why."""\n        self.assertTrue(is_adult(${age}, 18))`)}`,
  ),
  {
    runner: 'go',
    command: /^go test/,
    files: (condition, cases) => ({
      'go.mod': 'module small.example/rules\ngo 1.21\n',
      'rules.go': `package rules\nfunc IsAdult(candidateAge, minimumAge int) bool {\n\treturn ${condition}\n}\n`,
      'rules_test.go': `package rules\nimport "testing"\n${each(cases, (age) => `func TestAt${age}(t *testing.T) { if !IsAdult(${age}, 18) { t.Error("not adult") } }`)}\n`,
    }),
  },
  {
    runner: 'cargo',
    command: /^cargo test .*--lib/,
    files: (condition, cases) => ({
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "rules"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': `#[allow(non_snake_case)]\npub fn is_adult(candidateAge: u8, minimumAge: u8) -> bool {\n    ${condition}\n}\n\n#[cfg(test)]\nmod tests {\n${each(cases, (age) => `    #[test]\n    fn at_${age}() { assert!(super::is_adult(${age}, 18)); }`)}\n}\n`,
    }),
  },
  java('maven', /\bmvn\b/, { 'pom.xml': JUNIT_POM }),
  java('gradle', /\bgradle\b/, {
    'settings.gradle': '',
    'build.gradle':
      "plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }\n",
  }),
];

it.each(PROJECTS)(
  '$runner: a change and a planted bug become tasks, and no sandbox holds the answer',
  async ({ files, command }) => {
    const root = scratchRepository(files(WRONG, [30]));
    commit(root, files(RIGHT, [30, 18]), 'Count the limit itself');
    const { tasks, dropped } = await generateSet(root, { tasks: 2 });

    const listed = {
      check: expect.stringMatching(command),
      fail_to_pass: [expect.stringMatching(/18$/)],
      pass_to_pass: [expect.stringMatching(/30$/)],
    };
    expect(dropped.filter(({ why }) => why !== 'root')).toEqual([]);
    expect(tasks).toMatchObject([
      { origin: 'history', fields: listed },
      { origin: 'mutation', fields: listed },
    ]);

    for (const { body, run } of tasks) {
      expect(body).toMatch(/[aA]dult\(18, 18\)/);
      expect(body).not.toMatch(/candidateAge|\(30, 18\)/);
      expect(
        await run(
          `grep -rlF -e '${RIGHT}' -e '(18, 18)' /sandbox/workspace /sandbox/store; grep -rlF '${WRONG}' . | wc -l`,
        ),
      ).toBe('1');
    }
  },
);

it("unittest: of a long file, a mixin's tests are run through the classes that inherit them", async () => {
  const { files } = python('unittest', { 'requirements.txt': '' }, (cases) =>
    [
      'import unittest\nclass Shared:',
      each(cases, (age) => `    def test_at_${age}(self): self.assertTrue(is_adult(${age}, 18))`),
      'class Rules(Shared, unittest.TestCase):\n    pass\nclass Others(unittest.TestCase):',
      each([...Array(100).keys()], (index) => `    def test_${index}(self): self.assertEqual(1, 1)`),
    ].join('\n'),
  );
  const root = scratchRepository(files(WRONG, [30]));
  commit(root, files(RIGHT, [30, 18]), 'Count the limit itself');

  expect((await generateSet(root, { from: ['history'] })).tasks).toMatchObject([
    {
      fields: {
        fail_to_pass: ['tests.test_rules.Rules.test_at_18'],
        pass_to_pass: ['tests.test_rules.Rules.test_at_30'],
      },
    },
  ]);
});

it('cargo: tests inside a source file are the hidden ones, whatever the agent leaves there', async () => {
  const { files } = PROJECTS.find(({ runner }) => runner === 'cargo') as Project;
  const root = scratchRepository(files(WRONG, [30]));
  commit(root, files(RIGHT, [30, 18]));
  const { kept } = await generateSet(root, { tasks: 1 });
  const withEmptyTest = (files(WRONG, [30, 18])['src/lib.rs'] as string).replace(
    'super::is_adult(18, 18)',
    'true',
  );

  const scoreOf = async (source: string) => {
    const bench = new Workbench(await openProject({ repo: root }));
    const { item, subject } = await bench.load(`${root}/assay/tasks/work/${kept[0]?.id ?? ''}-spec.md`);
    git(root, 'checkout', '--quiet', '--force', `${kept[0]?.commit ?? ''}^`);
    writeFiles(root, { 'src/lib.rs': source });
    const submission = { item, answer: '', transcript: [], patch: Buffer.from(`${git(root, 'diff')}\n`) };
    const workspace = workspaceFromStorage(bench.project, await bench.placeOf(subject));
    return (await taskGrader.grade(submission, { judge: null, workspace })).score;
  };
  expect([await scoreOf(withEmptyTest), await scoreOf(files(RIGHT, [])['src/lib.rs'] as string)]).toEqual([
    0, 1,
  ]);
});
