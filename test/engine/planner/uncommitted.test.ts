import { expect, test } from '@jest/globals';
import { chooseArms } from '../../../lib/engine/planner/choose-arms.js';
import { rehearsalItems } from '../../../lib/engine/planner/rehearsal.js';
import { uncommittedWarnings } from '../../../lib/engine/planner/uncommitted.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { git, scratchFolder, writeFiles, type Files } from '../../support/scratch.js';
import { repository } from './rig.js';

test.each<[string, string, Files, string | undefined]>([
  ['source code', 'project', { 'src/answer.txt': 'edited', 'new/file.txt': 'new' }, undefined],
  ['instructions that the arm is not given', 'grep', { 'CLAUDE.md': 'edited' }, undefined],
  ['instructions', 'project', { 'CLAUDE.md': 'edited', 'a.txt': 'new' }, 'CLAUDE.md'],
  ['an imported file', 'project', { 'docs/style.md': 'edited' }, 'docs/style.md'],
  [
    'instructions in a new folder',
    'project',
    { '.github/copilot-instructions.md': 'new' },
    '.github/copilot-instructions.md',
  ],
])(
  'items about other code warn only of the set-up, given uncommitted %s',
  async (_what, arm, files, named) => {
    const repo = repository(
      { arms: { grep: {}, project: { instructions: true } } },
      { 'CLAUDE.md': '@docs/style.md\n', 'docs/style.md': 'Use tabs.\n' },
    );
    writeFiles(repo, files);

    const project = await openProject({ repo });
    const loaded = rehearsalItems();
    loaded.items = loaded.items.map((item) => ({ ...item, subject: 'other' }));
    loaded.subjects.other = { kind: 'folder', folder: scratchFolder() };
    const { arms } = await chooseArms(project, loaded, { arms: [arm] }, git(repo, 'rev-parse', 'HEAD'));

    expect(await uncommittedWarnings(project, loaded, arms, [])).toEqual(
      named ? [`Uncommitted changes are not measured: ${named}.`] : [],
    );
  },
);
