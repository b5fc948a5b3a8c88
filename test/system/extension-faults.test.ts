import { expect, it } from '@jest/globals';
import type { Cli } from '../support/cli.js';
import { writeFiles } from '../support/files.js';
import { testProject } from '../support/project.js';
import { BARE } from '../support/samples.js';

const MODULE = 'assay/extensions/mine.js';

const extension = (onSecond: string) => `
import { readFileSync } from 'node:fs';

const TRUTH = 'the-hidden-truth';

export const sources = {
  pair: { load: () => [1, 2].map((id) => ({ id, cls: 'lookup', prompt: 'Say ' + id, grader: { type: 'echo' } })) },
};
export const graders = {
  echo: {
    timeoutMs: 10000,
    grade({ item, answer }) {
      if (item.id === '2') { ${onSecond} }
      return { score: Number(answer === item.prompt), detail: TRUTH };
    },
  },
};
export const agents = {
  parrot: { run: ({ prompt }) => (console.log('Thinking.'), prompt) },
  spy: { run: () => String(readFileSync(process.argv[2], 'utf8').includes('hidden-' + 'truth'.trim())) },
  thrower: { run() { throw new Error('No luck.'); } },
  quitter: { run: () => process.exit(1) },
  mute: { run() {} },
};`;

function project(onSecond = '') {
  const config = { extensions: [MODULE], defaults: { agents: ['parrot'], reps: 1 }, arms: { grep: {} } };
  return testProject({ 'README.md': 'Hello.', 'assay/config.json': config, [MODULE]: extension(onSecond) });
}

const byId = (cli: Cli, run: string) => cli.rows(run).sort((a, b) => a.id.localeCompare(b.id));

it('voids a cell whose grader throws, and regrades it with the corrected extension and no agent', async () => {
  const cli = project("throw new Error('Unready.');");

  expect(await cli.assay('run', '--run-id', 'own', ...BARE)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('"assay regrade own" applies it'),
  });
  expect(byId(cli, 'own')).toMatchObject([
    { outcome: 'ok', score: 1, answer: 'Say 1' },
    { outcome: 'grader_error', score: null, error: expect.stringMatching(/"echo" of .*mine\.js[^]*Unready/) },
  ]);

  writeFiles(cli.root, { [MODULE]: extension('') });
  expect((await cli.assay('run', '--run-id', 'own', ...BARE)).stderr).toMatch(
    /differs[^]*key › program › tree/,
  );

  await cli.ok('regrade', 'own');
  expect(byId(cli, 'own')).toMatchObject(
    Array(2).fill({ outcome: 'ok', score: 1, attempts: [{ attempt: 1 }] }),
  );
});

it("never scores 0 for an extension's agent that breaks, and does not show an agent the graders", async () => {
  const cli = project();
  await cli.assay('run', '--run-id', 'own', '--limit', '1', '--agents', 'thrower,quitter,mute,spy', ...BARE);
  const broken = (said: string) => ({
    outcome: 'spawn_error',
    score: null,
    error: expect.stringContaining(said),
  });

  expect(Object.fromEntries(cli.rows('own').map((row) => [row.agent, row]))).toMatchObject({
    thrower: broken('No luck.'),
    quitter: broken('It exited'),
    mute: broken('returned undefined'),
    spy: { outcome: 'ok', answer: 'false' },
  });
});

it.each([
  ['hangs', 'for (;;);', 'did not finish in 10 s'],
  ['gives the wrong shape', "return { score: 'high' };", 'whose "score" cannot be used'],
])('voids an imported answer on which the grader %s', async (_how, onSecond, said) => {
  const cli = project(onSecond);
  const lines = [1, 2].map((id) => JSON.stringify({ id, arm: 'theirs', answer: `Say ${id}` }));
  writeFiles(cli.root, { 'answers.jsonl': lines.join('\n') });

  await cli.assay('grade', '--answers', 'answers.jsonl', '--run-id', 'own');
  expect(byId(cli, 'own')).toMatchObject([
    { outcome: 'ok', score: 1 },
    { outcome: 'grader_error', score: null, error: expect.stringContaining(said) },
  ]);
});
