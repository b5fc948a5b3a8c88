import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { taskKeySchema } from '../../lib/sources/tasks/key.js';
import { loadTier } from '../../lib/sources/tasks/load.js';
import { readPreset, rubricLibrary } from '../../lib/sources/tasks/rubrics/preset.js';
import { readRubric } from '../../lib/sources/tasks/rubrics/rubric.js';
import { openProject } from '../../lib/storage/project/project.js';
import { scratchRepository } from '../support/scratch.js';
import { sharedData } from '../support/shared-data.js';

const library = rubricLibrary([sharedData('meowkit', 'rubrics')]);

test("MeowKit's seven rubrics load", async () => {
  const rubrics = await Promise.all([...library.rubrics.values()].map(readRubric));

  expect(rubrics).toHaveLength(7);
  expect(rubrics.filter(({ hardFailAt }) => hardFailAt === 'WARN').map(({ name }) => name)).toEqual([
    'craft',
    'ux-usability',
  ]);
});

test("MeowKit's four presets load", async () => {
  const presets = await Promise.all([...library.presets.values()].map((file) => readPreset(file, library)));

  expect(presets.map(({ name, rubrics }) => [name, rubrics.map(({ weight }) => weight)])).toEqual([
    ['backend-api', [0.3, 0.45, 0.25]],
    ['cli-tool', [0.4, 0.25, 0.15, 0.2]],
    ['frontend-app', [0.3, 0.3, 0.2, 0.2]],
    ['fullstack-product', [0.2, 0.2, 0.15, 0.15, 0.15, 0.1, 0.05]],
  ]);
});

test.each(['.claude', '.codex'])("MeowKit's six specs load where they are under %s", async (folder) => {
  const root = scratchRepository({});
  cpSync(sharedData('meowkit'), join(root, folder), { recursive: true });
  const { items, source } = await loadTier(await openProject({ repo: root }), 'full');
  const keys = items.map(({ key }) => taskKeySchema.parse(key));

  expect(items.map(({ targetCostUsd }) => targetCostUsd)).toEqual([0.8, 1, 0.4, 0.6, 1.2, 25]);
  expect(keys.map(({ testFirst }) => testFirst !== null)).toEqual([false, false, false, false, true, false]);
  expect(keys[1]?.preset?.rubrics[2]).toMatchObject(
    await readRubric(library.rubrics.get('code-quality') ?? ''),
  );
  expect(source.caveats).toEqual([expect.stringContaining('the judge alone')]);
});
