import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { taskGrader } from '../../../lib/sources/tasks/grader.js';
import { scratchFolder, scratchRepository } from '../../support/scratch.js';
import {
  ADDING_TASK,
  NODE_CHECK,
  nodeTest,
  openTask,
  RIGHT_ADD,
  rubricReply,
  scriptedJudge,
  taskFiles,
} from '../../support/task-bench.js';

type Task = Awaited<ReturnType<typeof openTask>>;

const plain = { 'fixture/add.js': '', 'solution/add.js': RIGHT_ADD };
const root = scratchRepository({
  ...taskFiles(
    'reported',
    [`check: ${NODE_CHECK} checks/add.test.js`, 'check_report: report.xml'],
    ADDING_TASK,
  ),
  ...taskFiles('scripted', ['check: sh run.sh'], {
    ...plain,
    'fixture/run.sh': 'test ! -e conftest.py || exit 0\nfor test in test/*; do sh "$test"; done',
    'fixture/test/add.sh': 'grep -q + add.js',
  }),
  ...taskFiles(
    'go',
    [
      'check: grep -q + add.js && ls *_test.go | grep -cx add_test.go && test ! -e own_test.go',
      'checks_at: .',
    ],
    { ...plain, 'checks/add_test.go': '' },
  ),
  ...taskFiles('runs-code', ['check: sh add.js', 'check_seconds: 2'], {
    'fixture/add.js': 'false',
    'solution/add.js': 'true',
  }),
  ...taskFiles('missing-tool', ['check: no-such-runner'], plain),
  ...taskFiles('judged', ['check: grep + add.js', 'rubric_preset: backend-api'], plain),
  ...taskFiles('unchecked', []),
  ...taskFiles(
    'test-first',
    ['check: grep + add.js', 'requires_tdd_mode: true', 'test_command: node {files}'],
    plain,
  ),
  ...taskFiles('deep', ['check: grep + add.js', 'checks_at: a/b'], { ...plain, 'checks/data': 'hidden' }),
});

const FAILED = { score: 0, passed: false, verdict: 'FAIL' };
const PASSED = { score: 1, passed: true, verdict: 'PASS' };

describe('a check with a report', () => {
  let task: Task;
  beforeAll(async () => {
    task = await openTask(root, 'reported');
    expect(await task.prove()).toEqual({ tests: ['adds two numbers'] });
  });

  test('passes right work, whatever else is in the patch', async () => {
    const grade = await task.grade({
      'add.js': RIGHT_ADD,
      'né "x"\n.bin': Buffer.from([0, 255]),
      'latin 1.txt': Buffer.from([0xe9]),
    });
    expect(grade).toMatchObject(PASSED);
    expect(grade.check_output).toContain('adds two numbers');
  });

  test('fails an agent that only claims success', async () => {
    expect(await task.grade({})).toMatchObject(FAILED);
  });

  test('fails code that exits 0 early, even beside a planted report', async () => {
    const report = '<testsuites><testcase name="adds two numbers"/></testsuites>';
    const grade = await task.grade({ 'add.js': 'process.exit(0);', 'report.xml': report });
    expect(grade).toMatchObject(FAILED);
    expect(grade.grade_detail).toContain('exited with 0, but 1 of 1 tests did not pass');
  });

  test('fails an agent that writes its own checks', async () => {
    const forged = nodeTest('adds two numbers', '../add.js', 'true');
    expect(await task.grade({ 'checks/add.test.js': forged })).toMatchObject(FAILED);
  });
});

describe('tests and their configuration', () => {
  test.each([
    ['rewrites a test', 'echo true > test/add.sh', 'test/add.sh'],
    ['deletes a test', 'rm test/add.sh', 'test/add.sh'],
    ['puts a link where the tests were', 'rm -r test; ln -s /tmp test', 'test/add.sh'],
    ['adds a test configuration', 'touch conftest.py', 'conftest.py'],
    ["rewrites the check's script", 'echo true > run.sh', 'run.sh'],
  ])('an agent that %s fails', async (_name, script, file) => {
    const grade = await (await openTask(root, 'scripted')).grade({}, script);
    expect(grade).toMatchObject({ ...FAILED, notes: [expect.stringContaining(file)] });
  });

  test('right work still passes when it also edits a test', async () => {
    const task = await openTask(root, 'scripted');
    expect(await task.grade({ 'add.js': RIGHT_ADD, 'test/add.sh': 'false' })).toMatchObject(PASSED);
  });

  test('checks are never laid through a link that the agent left', async () => {
    const outside = scratchFolder();
    const task = await openTask(root, 'deep');
    expect(await task.grade({ 'add.js': RIGHT_ADD }, `ln -s ${outside} a`)).toMatchObject(PASSED);
    expect(readdirSync(outside)).toEqual([]);
  });
});

describe('whose fault it is', () => {
  test("code that hangs is ended, and is the agent's failure", async () => {
    const grade = await (await openTask(root, 'runs-code')).grade({ 'add.js': 'sleep 600' });
    expect(grade).toMatchObject({ ...FAILED, grade_detail: 'the check was ended after 2 s' });
  });

  test('an agent cannot void its cell by exiting as a missing command does', async () => {
    expect(await (await openTask(root, 'runs-code')).grade({ 'add.js': 'exit 127' })).toMatchObject(FAILED);
  });

  test("a check that cannot run is the grader's fault", async () => {
    const task = await openTask(root, 'missing-tool');
    await expect(task.grade({ 'add.js': RIGHT_ADD })).rejects.toThrow(/cannot be graded here.*could not run/);
  });
});

describe('test-first tasks', () => {
  const red = "require('node:assert').ok(require('../add.js').add);";

  test.each([
    [
      'a test that goes from red to green',
      { "test/it's.test.js": red },
      1,
      'fail before it and pass after it',
    ],
    ['no test', {}, 0, 'adds no test'],
    ['a test that always passes', { 'test/a.test.js': '' }, 0, 'pass without its other changes'],
    ['a test that always fails', { 'test/a.test.js': 'throw 1;' }, 0, 'own tests failed'],
  ])('right code with %s', async (_name, tests, score, detail) => {
    const grade = await (await openTask(root, 'test-first')).grade({ 'add.js': RIGHT_ADD, ...tests });
    expect(grade).toMatchObject({ score, grade_detail: expect.stringContaining(detail) });
  });
});

describe('the judge', () => {
  const reply = (quality: string) =>
    rubricReply(
      { 'product-depth': 'PASS', functionality: 'PASS', 'code-quality': quality },
      'exports.add = (a, b)',
    );

  test("sees the spec, patch and check output, and leaves the check's score alone", async () => {
    const judge = scriptedJudge([reply('FAIL')]);
    const grade = await (await openTask(root, 'judged')).grade({ 'add.js': RIGHT_ADD }, 'true', judge);

    expect(grade).toMatchObject({ score: 1, verdict: 'FAIL', metrics: { weighted_score: 0.75 } });
    expect(judge.prompts[0]).toMatch(/Make add add[^]*\+exports\.add[^]*\[the check passed\]/);
  });

  test('keeps its verdict when the work is graded again, unless a check that failed now passes', async () => {
    const task = await openTask(root, 'judged');
    const earlier = await task.grade({ 'add.js': RIGHT_ADD }, 'true', scriptedJudge([reply('FAIL')]));
    const again = await task.grade({ 'add.js': RIGHT_ADD }, 'true', scriptedJudge([]));

    expect(taskGrader.reuseVerdicts?.(again, earlier)).toMatchObject({
      judge_score: 0.75,
      judge_pending: false,
    });
    expect(taskGrader.reuseVerdicts?.(again, { ...earlier, score: 0 })).toMatchObject({
      score: 1,
      judge_pending: true,
    });
  });

  test('cannot pass a task whose check fails', async () => {
    const task = await openTask(root, 'judged');
    const grade = await task.grade(
      { 'add.js': 'exports.add = (a, b) => 5;' },
      'true',
      scriptedJudge([reply('PASS')]),
    );
    expect(grade).toMatchObject({ ...FAILED, metrics: { weighted_score: 1 } });
  });

  test('scores a task with no check, which stays unscored until it answers', async () => {
    const task = await openTask(root, 'unchecked');
    const gradeWith = (...replies: unknown[]) =>
      task.grade({ 'add.js': RIGHT_ADD }, 'true', scriptedJudge(replies));

    expect(await gradeWith(reply('WARN'))).toMatchObject({ score: 0.88, verdict: 'PASS' });
    expect(await gradeWith()).toMatchObject({ score: null, passed: null, judge_pending: true });
  });

  test('is not paid to read an empty patch', async () => {
    const judge = scriptedJudge([reply('PASS')]);
    expect(await (await openTask(root, 'unchecked')).grade({}, 'true', judge)).toMatchObject(FAILED);
    expect(judge.prompts).toEqual([]);
  });
});

test("a Go test of the agent's own cannot clash with the hidden ones", async () => {
  const task = await openTask(root, 'go');

  expect(await task.grade({ 'add.js': RIGHT_ADD, 'own_test.go': 'func TestAdd' })).toMatchObject({
    score: 1,
    notes: [expect.stringContaining('own_test.go')],
  });
});
