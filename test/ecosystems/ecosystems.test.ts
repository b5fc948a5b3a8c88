import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { execa } from 'execa';
import { ecosystemNames } from '../../lib/domain/environment.js';
import { prepareCommit } from '../support/environment.js';
import { commit, scratchFolder, scratchRepository } from '../support/scratch.js';
import { PATH_WITH_TOOLS } from './places.js';
import { PROJECTS, type SmallProject } from './projects.js';

const LATER = 'text-of-a-later-commit';

// The home is fresh, but the version managers keep their toolchains in the real one.
process.env.RUSTUP_HOME ??= join(homedir(), '.rustup');
process.env.PYENV_ROOT ??= join(homedir(), '.pyenv');
Object.assign(process.env, { PATH: PATH_WITH_TOOLS, HOME: scratchFolder() });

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

it("runs the workspace's code from an editable install under copy isolation too, where every path is new", async () => {
  const project = projectOf('uv');
  const { root, broken } = await twoCommits(project);
  const { run } = await prepareCommit(root, broken, { isolation: 'copy' });

  expect((await run('pytest')).exitCode).toBe(1);
  expect(await run('pytest && uv run pytest', project.source('+', 'mended'))).toMatchObject({ exitCode: 0 });
});
