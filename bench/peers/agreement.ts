import { basename, resolve } from 'node:path';
import { harbor, jobArgs, rewardsOf } from '../../test/peers/harbor.js';
import type { Cli } from '../../test/support/cli.js';
import type { Figure } from '../figure.js';
import { withProject } from '../project.js';
import { withPeers } from './engine.js';

const AT_A_TIME = 2;
/** Each of Assay's agents, with Harbor's and the score that both should get. */
const CONTROLS = [
  ['solution', 'oracle', 1],
  ['nothing', 'nop', 0],
] as const;

async function agreementOn(tasks: string, cli: Cli, engine: Record<string, string>): Promise<Figure[]> {
  const flags = [
    '--agents',
    'solution,nothing',
    '--reps',
    '1',
    '--concurrency',
    String(AT_A_TIME),
    '--allow-network',
  ];
  const { stderr } = await cli.spawn(['run', '--set', tasks, '--run-id', 'both', ...flags], engine);
  const rows = cli.rows('both');
  if (rows.length === 0) throw new Error(stderr);

  const differing: string[] = [];
  const amiss = new Set<string>();

  for (const [own, theirs, expected] of CONTROLS) {
    await harbor(jobArgs(tasks, theirs, theirs, AT_A_TIME), cli.root, engine);
    const rewards = rewardsOf(cli.root, theirs);

    for (const { id, score, error } of rows.filter(({ agent }) => agent === own)) {
      if (score !== rewards[id])
        differing.push(`${own} on ${id}: ${score ?? error} against ${rewards[id]}`.slice(0, 300));
      if (score !== expected || rewards[id] !== expected) amiss.add(id);
    }
  }

  const count = rows.length / CONTROLS.length;
  const name = basename(tasks);
  return [
    {
      name: `Tasks of ${name} where both give 1 for the solution and 0 for no change`,
      samples: [count - amiss.size],
      unit: '',
      detail: `of ${count}${amiss.size > 0 ? `; not ${[...amiss].join(', ')}` : ''}`,
    },
    {
      name: 'Scores that differ',
      samples: [differing.length],
      unit: '',
      target: { atMost: 0 },
      detail: differing.join('; ').replace(/\s+/g, ' '),
    },
  ];
}

/** Runs folders of Harbor tasks in Assay and in Harbor, on one engine and so on the same images. */
export function measureAgreement(folders: string[]): AsyncGenerator<Figure> {
  if (folders.length === 0) throw new Error('Give each folder of Harbor tasks with --clone.');

  return withPeers(['harbor'], async function* (engine) {
    for (const folder of folders)
      yield* await withProject({}, (cli) => agreementOn(resolve(folder), cli, engine));
  });
}
