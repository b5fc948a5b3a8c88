import { expect, it } from '@jest/globals';
import { execa } from 'execa';
import { formatNamed, readLog } from '../../lib/sources/swebench/logs.js';
import { programOf } from './places.js';

const PARSE = `
import json, sys
from swebench.harness.log_parsers import PARSER_REGISTRY
log = sys.stdin.read()
print(json.dumps({name: PARSER_REGISTRY[name](log, None) for name in sys.argv[1:]}))`;

const SAME: Record<string, string> = {
  PASSED: 'passed',
  XFAIL: 'passed',
  FAILED: 'failed',
  ERROR: 'error',
  SKIPPED: 'skipped',
};

const PYTEST = [
  'PASSED a.py::plain',
  'PASSED a.py::spaced[two words - more]',
  'PASSED a.py::path[/tmp/x/file.txt]',
  'PASSED a.py::button[MouseButton.LEFT-x]',
  'SKIPPED [2] a.py:9: not here',
  'FAILED a.py::wrong - assert 1 == 2',
  'ERROR a.py::broken',
  'XFAIL a.py::known',
];

it.each([
  [['pytest', 'flask', 'requests', 'pylint', 'astropy', 'sphinx', 'scikit', 'matplotlib'], PYTEST],
  [
    ['django'],
    [
      'test_a (m.C) ... ok',
      'test_b (m.C) ... noise',
      'ok',
      'Its docstring ... FAIL',
      "test_c (m.C) ... skipped 'no'",
      'test_d (m.C) ... ERROR',
      'ERROR: test_d (m.C)',
    ],
  ],
  [['sympy'], ['sympy/a/test_a.py[3]', 'test_one ok', 'test_two F', 'test_three E', 'test_four f']],
  [
    ['gotest'],
    [
      '=== RUN   TestA',
      '--- PASS: TestA (0.00s)',
      '    --- FAIL: TestB/a_b (0.01s)',
      '--- SKIP: TestC (0.00s)',
    ],
  ],
  [['cargo'], ['test a::b ... ok', 'test c ... FAILED', 'test d ... ignored']],
  [['jest'], ['  ✓ adds (3 ms)', '  ✕ divides (by zero)', '  ○ skipped later']],
  [['vitest'], [' ✓ a.test.ts > adds 2ms', ' × a.test.ts > divides', ' ↓ a.test.ts > later [skipped]']],
  [['tap'], ['ok 1 - adds', 'not ok 2 divides', '1..2']],
])("reads the names and results that SWE-bench's own %j do", async (names, lines) => {
  const [log, parsers] = [lines.join('\n'), names.map((name) => `parse_log_${name}`)];
  const { stdout } = await execa(programOf('swebench', 'python'), ['-c', PARSE, ...parsers], { input: log });

  for (const [parser, theirs] of Object.entries(
    JSON.parse(stdout) as Record<string, Record<string, string>>,
  )) {
    const expected = Object.entries(theirs).map(([name, status]) => [name, SAME[status]]);
    expect(expected.length).toBeGreaterThan(1);
    expect([parser, [...readLog(log, formatNamed(parser) ?? 'pytest')]]).toEqual([parser, expected]);
  }
});
