import { cpSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { resolveArms } from '../../lib/engine/planner/arms.js';
import { openProject } from '../../lib/storage/project/project.js';
import { scratchFolder } from '../support/scratch.js';
import { sharedData } from '../support/shared-data.js';

it("reads kgbench's arms and backends where they are, unchanged", async () => {
  const repo = scratchFolder();
  cpSync(sharedData('kgbench'), repo, { recursive: true });
  const project = await openProject({ repo });

  const arms = resolveArms(project, undefined, undefined);
  const [grep, graphify, codegraph, hybrid] = arms;

  expect(arms.map(({ id }) => id)).toEqual(['grep', 'graphify', 'codegraph', 'hybrid']);
  expect(project.config.defaults).toMatchObject({ maxAttempts: 2, continuationBudget: 2 });
  expect(grep?.backends).toEqual({});
  expect(graphify?.tools).toHaveLength(7);
  expect(graphify?.preflight?.[0]).toEqual({ type: 'http', url: 'http://localhost:3851/mcp' });
  expect(codegraph?.tools).toEqual(['Read', 'mcp__codegraph__codegraph_explore']);
  expect(hybrid?.tools.toSorted()).toEqual(
    [...new Set(arms.slice(0, 3).flatMap(({ tools }) => tools))].sort(),
  );
  expect(resolveArms(project, ['docs'], undefined)[0]?.promptPrefix).toContain('docs/');
});
