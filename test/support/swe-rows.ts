import { END, START } from '../../lib/sources/swebench/rule.js';
import { commit, git, type Files } from './files.js';
import { scratchRepository } from './scratch.js';

const tests = (...cases: [name: string, sum: string][]) =>
  cases
    .map(
      ([name, sum], index) =>
        `[ "$(sh add.sh ${sum.replace(' =', ')" =')} ] && echo "ok ${index + 1} ${name}" || echo "not ok ${index + 1} ${name}"\n`,
    )
    .join('');

export const BROKEN_PROJECT: Files = {
  'add.sh': 'echo $(($1 - $2))\n',
  'test/add.sh': tests(['zero', '1 0 = 1']),
};
export const FIX_SCRIPT = "sed -i 's/ - / + /' add.sh";

/** A repository of a shell script, and the fields of a row about its first commit. Its tests print TAP. */
export function sampleRow(files: Files = {}) {
  const root = scratchRepository({ ...BROKEN_PROJECT, ...files });
  const base = git(root, 'rev-parse', 'HEAD');
  commit(root, {
    'add.sh': 'echo $(($1 + $2))\n',
    'test/add.sh': tests(['zero', '1 0 = 1'], ['adds', '2 3 = 5']),
  });
  const diff = (path: string) => `${git(root, 'diff', base, 'HEAD', '--', path)}\n`;

  const script = [
    '#!/bin/bash',
    'cd /testbed',
    `git apply -v - <<'EOF_1'\n${diff('test')}EOF_1`,
    `: '${START}'`,
    'sh /testbed/test/add.sh',
    `: '${END}'`,
  ];
  const row = {
    instance_id: 'team__adder-1',
    repo: 'team/adder',
    base_commit: base,
    problem_statement: 'add.sh subtracts.',
    patch: diff('add.sh'),
    test_patch: diff('test'),
    FAIL_TO_PASS: '["adds"]',
    PASS_TO_PASS: ['zero'],
    eval_script: `${script.join('\n')}\n`,
    log_parser: 'parse_log_tap',
  };
  return { root, row };
}

export const jsonLines = (...rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
