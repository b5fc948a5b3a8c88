import { expect, it } from '@jest/globals';
import type { OpenWorkplace } from '../../../lib/domain/in-place.js';
import type { SandboxCommand } from '../../../lib/domain/sandbox.js';
import { inContainer } from '../../../lib/sources/harbor/container.js';
import { detectSource } from '../../../lib/sources/table.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { harborTask } from '../../support/harbor-tasks.js';
import { scratchRepository } from '../../support/scratch.js';

const ADDRESS = 'https://a-long-name:a-long-password@db.example';
process.env.TASK_USER = 'a-long-name';
process.env.TASK_ADDRESS = ADDRESS;

const SETTINGS = `env = { USER = "\${TASK_USER}", ADDRESS = "\${TASK_ADDRESS}" }
healthcheck = { command = "connect", retries = 1 }
[[steps]]
name = "one"`;

/** A container in which every file holds the address, and every command but root's prints it and fails. */
const workplace = {
  sandbox: {
    inside: { workspace: '/app' },
    put: () => Promise.resolve(),
    readFile: () => Promise.resolve(Buffer.from(ADDRESS)),
    run: ({ user }: SandboxCommand) =>
      Promise.resolve({ exitCode: user === 'root' ? 0 : 1, stdout: '', stderr: ADDRESS }),
  },
  env: {},
  tree: (id: string) => Promise.resolve(id),
  signal: new AbortController().signal,
} as unknown as OpenWorkplace;

it("withholds the whole of the user's variables from every failure of a task's scripts", async () => {
  const files = { 'steps/one/instruction.md': 'Go', 'steps/one/workdir/setup.sh': 'connect' };
  const project = await openProject({ repo: scratchRepository(harborTask('a', SETTINGS, files)) });
  const options = { set: 'tasks', allowEnv: ['TASK_USER', 'TASK_ADDRESS'] };
  const [item] = (await detectSource(options, project).load(project, options)).items;
  if (!item) throw new Error('The task was not loaded.');

  await expect(inContainer.awaitReady(item, workplace)).rejects.toThrow(/"connect" failed\. \[withheld\]$/);
  await expect(inContainer.prepare(item, 0, workplace)).rejects.toThrow(/"one" failed\. \[withheld\]$/);
  await expect(inContainer.check(item, 0, workplace)).rejects.toThrow(
    /holds "\[withheld\]"\.\n\[withheld\]$/,
  );
  expect(await inContainer.solve(item, 0, workplace)).toEqual(['solve.sh failed. [withheld]']);
});
