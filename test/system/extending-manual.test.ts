import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { packagePath } from '../../lib/base/package-paths.js';
import { testProject } from '../support/project.js';

/** The files and the command with which a page opens. */
function exampleOf(page: string) {
  const text = readFileSync(packagePath('docs', 'extending', page), 'utf8');
  const files = [...text.matchAll(/^`(assay\/\S+)`:\n\n```\w+\n([^]*?)```/gm)].map(
    ([, path, body]) => [path, body] as [string, string],
  );
  return { files: Object.fromEntries(files), args: /^assay (run .*)$/m.exec(text)?.[1]?.split(' ') ?? [] };
}

it.each([
  ['command-grader.md', { grade_detail: 'names 1 of 1', score: 1 }],
  [
    'graders.md',
    { grade_detail: expect.stringMatching(/^\d+ words$/), metrics: { words: expect.any(Number) } },
  ],
  ['sources.md', { id: 'F1', set: 'faq', score: 1 }],
  ['agents.md', { agent: 'glance', token_source: 'gateway', model_calls: 1 }],
])('the example that %s opens with works as it is written', async (page, row) => {
  const { files, args } = exampleOf(page);
  const cli = testProject({ 'package.json': { devDependencies: {} }, ...files });

  await cli.ok(...args, '--run-id', 'example', '--no-baseline');
  expect(cli.rows('example')).toMatchObject([{ outcome: 'ok', ...row }]);
});
