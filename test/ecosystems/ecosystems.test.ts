import { expect, it, jest } from '@jest/globals';
import { omit, pickBy } from 'es-toolkit';
import { execa } from 'execa';
import { ecosystemNames } from '../../lib/domain/environment.js';
import { prepareCommit } from '../support/environment.js';
import { commit, scratchRepository, writeFiles, type Files } from '../support/scratch.js';
import { PROJECTS, type SmallProject } from './projects.js';
import { useTools } from './tools.js';

jest.setTimeout(900_000);

const LATER = 'text-of-a-later-commit';

useTools();

async function twoCommits({ files, source, lock }: SmallProject) {
  const root = scratchRepository({ ...files, ...source('-', 'earlier') });
  if (lock) await execa('sh', ['-c', lock], { cwd: root, env: process.env });
  return { root, broken: commit(root, {}), fixed: commit(root, source('+', LATER)) };
}

function projectOf(ecosystem: string): SmallProject {
  const project = PROJECTS.find((candidate) => candidate.ecosystem === ecosystem);
  if (!project) throw new Error(`There is no small project of ${ecosystem}.`);
  return project;
}

it.each(ecosystemNames)(
  "%s: a commit shares a later one's dependencies but nothing of its code, and its tests run the workspace's code offline",
  async (ecosystem) => {
    const project = projectOf(ecosystem);
    const { root, broken, fixed } = await twoCommits(project);

    const later = await prepareCommit(root, fixed);
    const earlier = await prepareCommit(root, broken);
    const test = earlier.environment?.test ?? '';

    expect([earlier.environment?.ecosystems, earlier.warnings]).toEqual([[ecosystem], []]);
    expect(earlier.environment?.layers[0]).toBe(later.environment?.layers[0]);
    expect(earlier.notes.filter((note) => note.endsWith('is running…'))).toEqual([]);

    const search = `grep -rl ${LATER} /sandbox/workspace /sandbox/store`;
    expect((await later.run(search)).exitCode).toBe(0);
    expect(await earlier.run(search)).toEqual({ exitCode: 1, output: '' });

    if (project.warm) {
      const { output } = await earlier.run(project.warm.build);
      expect([project.warm.own.test(output), project.warm.foreign.exec(output)]).toEqual([true, null]);
    }

    expect((await earlier.run(test)).exitCode).not.toBe(0);
    expect(await earlier.run(test, project.source('+', 'mended'))).toEqual({
      exitCode: 0,
      output: expect.any(String),
    });
  },
);

it('installs the lowest versions allowed when pnpm no longer reads the lock file', async () => {
  const { run } = await prepareCommit(
    scratchRepository({
      'package.json': { dependencies: { ms: '^2.1.1' } },
      'pnpm-lock.yaml': 'lockfileVersion: 5.4\nspecifiers:\n  ms: ^2.1.1\ndependencies:\n  ms: 2.1.1\n',
    }),
  );

  expect((await run(`node -p "require('ms/package.json').version"`)).output).toBe('2.1.1');
});

it('fetches the test runner of a Maven project whose only tests are hidden', async () => {
  const { files, source } = projectOf('maven');
  const hidden = pickBy(files, (_content, path) => path.includes('/test/')) as Files;
  const { run, environment } = await prepareCommit(
    scratchRepository({ ...omit(files, Object.keys(hidden)), ...source('+', '') }),
  );

  expect(await run(environment?.test ?? '', hidden)).toEqual({
    exitCode: 0,
    output: expect.stringContaining('Tests run: 1'),
  });
});

it("runs the workspace's code from an editable install of the user's own flags, under copy isolation too, where every path is new", async () => {
  const project = projectOf('uv');
  const { root, broken } = await twoCommits(project);
  writeFiles(root, {
    'assay/config.json': { environment: { setup: 'uv sync --frozen --all-packages --all-groups' } },
  });
  const { run, warnings } = await prepareCommit(root, broken, { isolation: 'copy' });

  expect(warnings).toEqual([]);
  expect((await run('pytest')).exitCode).toBe(1);
  expect(await run('pytest && uv run pytest', project.source('+', 'mended'))).toMatchObject({ exitCode: 0 });
});

it('installs a Python project once for any set-up, and gives each snapshot its own set-up alone', async () => {
  const { root, fixed } = await twoCommits(projectOf('pip'));
  const plain = await prepareCommit(root, fixed);

  for (const rule of ['first-rule', 'second-rule']) {
    const { notes, environment, run } = await prepareCommit(root, commit(root, { 'CLAUDE.md': rule }));
    const seen =
      'cat CLAUDE.md; echo; git status --short; git rev-list --count HEAD; git grep -h -e -rule HEAD';

    expect([notes, environment?.layers]).toEqual([[], plain.environment?.layers]);
    expect((await run(seen)).output).toBe(`${rule}\n1\n${rule}`);
    expect((await run(environment?.test ?? '')).exitCode).toBe(0);
  }
});
