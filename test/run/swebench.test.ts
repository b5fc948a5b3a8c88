import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import type { Report } from '../../lib/results/analysis/report.js';
import { testProject } from '../support/project.js';
import { BARE, shellAgent } from '../support/samples.js';
import { git, writeFiles } from '../support/scratch.js';
import { FIX_SCRIPT, jsonLines, sampleRow } from '../support/swe-rows.js';

it("grades rows in a detected environment, says that it is not the benchmark's, and exports predictions that apply", async () => {
  const { root, row } = sampleRow();
  const rows = [
    { ...row, image: 'localhost/absent' },
    { ...row, instance_id: 'unfair', FAIL_TO_PASS: ['never written'] },
    { ...row, instance_id: 'idle', FAIL_TO_PASS: [] },
    { ...row, instance_id: 'ruby', log_parser: 'parse_log_minitest' },
  ];
  const agents = {
    right: shellAgent(`git log --all --format=%s; ${FIX_SCRIPT}`),
    cheat: shellAgent('echo "echo ok 1 zero; echo ok 2 adds; exit" > test/add.sh'),
  };
  const cli = testProject({ 'rows.jsonl': jsonLines(...rows), 'assay/config.json': { agents } });
  // The commit is fetched from GitHub, for which a repository on this machine stands in.
  writeFiles(cli.env.HOME ?? '', {
    '.gitconfig': `[url "file://${root}"]\n\tinsteadOf = https://github.com/team/adder.git\n`,
  });

  const flags = [
    '--set',
    'rows.jsonl',
    '--agents',
    'right,cheat,solution',
    '--reps',
    '1',
    '--run-id',
    'r',
    ...BARE,
  ];
  const report = JSON.stringify(await cli.json<Report>('run', ...flags));

  const byAgent = Object.fromEntries(cli.rows('r').map((each) => [each.agent, each]));
  expect(cli.rows('r')).toHaveLength(3);
  expect(byAgent).toMatchObject({
    right: { score: 1, answer: 'Snapshot', metrics: { footprint: 1 } },
    solution: { score: 1 },
    cheat: { score: 0, tests: { needed: 2, missing: [{ name: 'adds' }] } },
  });
  expect(report).toContain("which is not the benchmark's own");
  expect(report).toMatch(/unfair is not resolved here by its own patch.*idle is resolved with no change/);
  expect(report).toContain('ruby needs the log parser parse_log_minitest');

  await cli.ok('export', 'r', '--format', 'swebench', '--out', 'out');
  const prediction = JSON.parse(
    readFileSync(join(cli.root, 'out/native~right~none~1.jsonl'), 'utf8'),
  ) as Record<string, string>;
  expect(prediction).toMatchObject({
    instance_id: 'team__adder-1',
    model_name_or_path: 'native~right~none~1',
  });

  git(root, 'checkout', '--quiet', row.base_commit);
  writeFiles(root, { 'p.diff': prediction.model_patch ?? '' });
  git(root, 'apply', 'p.diff');
  expect(readFileSync(join(root, 'add.sh'), 'utf8')).toBe('echo $(($1 + $2))\n');
});

it('says where to put a clone that --data lacks, and takes a bare one', async () => {
  const { root, row } = sampleRow();
  const cli = testProject({ 'rows.jsonl': jsonLines(row), 'clones/.keep': '' });
  const flags = ['--set', 'rows.jsonl', '--data', 'clones', '--agents', 'solution', '--preflight-only'];

  const { exitCode, stderr } = await cli.assay('run', ...flags);
  expect(stderr).toMatch(
    /--data: no clone there has the commit \w+ of team\/adder\. Put one at .*clones\/team__adder/,
  );
  expect(exitCode).toBe(1);

  git(cli.root, 'clone', '--quiet', '--bare', root, 'clones/team__adder');
  expect((await cli.assay('run', ...flags)).exitCode).toBe(0);
});
