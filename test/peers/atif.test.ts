import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { execa } from 'execa';
import type { Trajectory } from '../../lib/operations/export/atif/format.js';
import { CLIS, nativeCalls, NEEDLE_PROJECT } from '../real-agents/clis.js';
import { testProject, testProvider } from '../support/project.js';
import { BARE, KEY_ENV, PRICE, shellAgent } from '../support/samples.js';
import { programOf } from './places.js';

const VALIDATE = `
import sys
from harbor.models.trajectories import Trajectory
for path in sys.argv[1:]:
    Trajectory.model_validate_json(open(path).read())
print(len(sys.argv) - 1)`;

const TASK = 'Look for the thread now.';

it("writes each real CLI's attempt, with its subagent, as a trajectory that Harbor's own models accept", async () => {
  const provider = await testProvider(({ model, messages, tools }) => {
    const cli = CLIS.find((each) => `${each.kind}-model` === model);
    const done = messages.filter(({ role }) => role === 'tool').length;
    if (
      !cli ||
      tools.length === 0 ||
      messages.some(({ role, text }) => role === 'user' && text.includes(TASK))
    )
      return 'A thread.';

    const calls = nativeCalls(cli);
    const next = [
      calls.shell('cat src/a.txt'),
      ...(cli.kind === 'claude' ? calls.subagent('general-purpose', TASK) : []),
    ][done];
    return next
      ? { toolCalls: [cli.kind === 'codex' && done === 0 ? cli.shell('cat src/a.txt') : next] }
      : 'src/a.txt';
  });
  const config = {
    providers: Object.fromEntries(CLIS.map(({ kind, api }) => [kind, provider.config(api, 'SCRIPTED_KEY')])),
    models: Object.fromEntries(CLIS.map(({ kind }) => [`${kind}-model`, { provider: kind, price: PRICE }])),
    agents: { plain: shellAgent('echo src/a.txt') },
    arms: {
      ...Object.fromEntries(
        CLIS.map(({ kind }) => [kind, { native: true, agents: [kind], model: `${kind}-model` }]),
      ),
      plain: { agents: ['plain'] },
    },
  };
  const cli = testProject({ ...NEEDLE_PROJECT, 'assay/config.json': config }, KEY_ENV);

  await cli.ok('run', '--run-id', 'r', '--reps', '1', '--yes', ...BARE);
  await cli.ok('export', 'r', '--format', 'atif', '--out', 'out');

  const files = readdirSync(join(cli.root, 'out')).map((name) => join(cli.root, 'out', name));
  expect((await execa(programOf('harbor', 'python'), ['-c', VALIDATE, ...files])).stdout).toBe('6');

  for (const { cell, agent, cost_usd: cost, out_tokens: tokens } of cli.rows('r')) {
    const trajectory = JSON.parse(readFileSync(join(cli.root, 'out', `${cell}.json`), 'utf8')) as Trajectory;
    const { steps, final_metrics: totals, subagent_trajectories: subagents = [] } = trajectory;
    const results = steps.flatMap(({ observation }) => observation?.results ?? []);
    expect([agent, steps.at(-1)?.message]).toEqual([agent, 'src/a.txt']);
    if (agent === 'plain') continue;

    expect([agent, results[0]?.content]).toEqual([agent, expect.stringContaining('the needle is here')]);
    expect(totals).toMatchObject({ total_cost_usd: cost, total_completion_tokens: tokens });
    if (agent !== 'claude') continue;

    const started = subagents.find(
      ({ trajectory_id: id }) => id === results[1]?.subagent_trajectory_ref?.[0]?.trajectory_id,
    );
    expect(started?.steps.at(-1)?.message).toBe('A thread.');
  }
});
