import { expect, it } from '@jest/globals';
import { readLog } from '../../../lib/sources/swebench/logs.js';
import { END, EXIT_CODE, rule, START } from '../../../lib/sources/swebench/rule.js';

function ruleOn(
  lines: string[],
  { exitCode = 0, failToPass = ['new'], passToPass = ['old'], isFailOnly = false } = {},
) {
  const log = [START, ...lines, END, `${EXIT_CODE}: ${exitCode}`].join('\n');
  return rule(log, { format: 'pytest_v2', failToPass, passToPass, isFailOnly });
}

it.each([
  [['PASSED new', 'PASSED old', 'FAILED other - no'], []],
  [['XFAIL new', 'SKIPPED old'], []],
  [['SKIPPED new', 'PASSED old'], ['new']],
  [['PASSED new'], ['old']],
  [['PASSED new', 'PASSED old', 'ERROR old - in teardown'], ['old']],
])('with %j, misses %j', (lines, missed) => {
  expect(ruleOn(lines)).toEqual({ missed });
});

it('counts only a reported failure under fail_only', () => {
  expect(ruleOn(['PASSED other'], { isFailOnly: true })).toEqual({ missed: [] });
  expect(ruleOn(['FAILED old'], { isFailOnly: true })).toEqual({ missed: ['old'] });
});

it('matches a name that was cut off inside a bracket, when all that begin with it agree', () => {
  const lists = { failToPass: ['t[a'], passToPass: [] };
  expect(ruleOn(['PASSED t[a b]', 'XFAIL t[a c]'], lists)).toEqual({ missed: [] });
  expect(ruleOn(['PASSED t[a b]', 'FAILED t[a c]'], lists)).toEqual({ missed: ['t[a'] });
});

it('rejects a log with no tests, with no end, or with only passes from a command that failed', () => {
  expect(ruleOn([], { isFailOnly: true })).toEqual({ invalid: 'no test was reported' });
  expect(ruleOn(['PASSED new', 'PASSED old'], { exitCode: 2 })).toEqual({
    invalid: expect.stringContaining('exited with 2'),
  });
  const key = { format: 'pytest' as const, failToPass: ['new'], passToPass: [], isFailOnly: false };
  expect(rule(`${START}\nPASSED new`, key)).toEqual({ invalid: 'the tests did not run to their end' });
});

it("gives Django's late verdict to the test that printed before it", () => {
  const log =
    'test_a (m.C) ... a warning\nok\ntest_b (m.C)\nIts docstring ... FAIL\ntest_c (m.C) ... skipped "no"';
  expect(Object.fromEntries(readLog(log, 'django'))).toEqual({
    'test_a (m.C)': 'passed',
    'Its docstring': 'failed',
    'test_c (m.C)': 'skipped',
  });
});
