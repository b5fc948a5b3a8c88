import { readFileSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { xor } from 'es-toolkit';
import { packagePath } from '../lib/base/package-paths.js';
import { PROBE_PROMPT } from '../lib/engine/cell/first-request.js';
import { tokensIn } from '../lib/operations/context/attribution.js';
import type { Context } from '../lib/operations/context/context.js';
import type { ContextGroup } from '../lib/operations/context/groups.js';
import { piecesOf } from '../lib/runtime/setup/marks.js';
import { firstRequestByHand } from '../test/real-agents/by-hand.js';
import { CLIS } from '../test/real-agents/clis.js';
import type { Cli } from '../test/support/cli.js';
import { git } from '../test/support/files.js';
import type { ProviderRequest } from '../test/support/provider.js';
import { addRichSetup } from '../test/support/rich-setup.js';
import { median, repeat, secondsFor, type Figure } from './figure.js';
import { withProject } from './project.js';

/** The instruction files of which `context` says otherwise than a request does. A copy of one that is sent is passed over. */
function disagreements(
  root: string,
  { components }: ContextGroup,
  { system, messages }: ProviderRequest,
): string[] {
  const sent = [system, ...messages.map(({ text }) => text)].join('\n');
  const files = components
    .filter(({ kind }) => kind === 'instructions')
    .map((each) => ({ ...each, text: readFileSync(join(root, each.name), 'utf8') }));
  const claimed = files.filter(({ loads }) => loads === 'always').map(({ text }) => text);

  return files.flatMap(({ name, text }) => {
    const pieces = piecesOf(text);
    const isSent = pieces.filter((piece) => sent.includes(piece)).length > pieces.length / 2;
    return isSent === claimed.includes(text) ? [] : name;
  });
}

async function measureAgent(cli: Cli, name: string, agent: string, samples: number): Promise<Figure[]> {
  const { root, env } = cli;

  const turns = await repeat(samples, async (index) => {
    let group: ContextGroup | undefined;
    const seconds = await secondsFor(
      async () => ([group] = (await cli.json<Context>('context', '--agents', agent)).groups),
    );
    rmSync(join(root, '.assay'), { recursive: true });
    if (!group) throw new Error(`assay context shows nothing for ${agent}.`);

    const home = join(env.HOME ?? '', `${agent}-${index}`);
    const hand = await firstRequestByHand(agent, { root, home, model: group.model, prompt: PROBE_PROMPT });
    git(root, 'reset', '--quiet', '--hard');
    git(root, 'clean', '-dfxq');
    return { group, seconds, hand, wrong: disagreements(root, group, hand.request) };
  });

  const tools = ({ group, hand }: (typeof turns)[number]) =>
    xor(
      group.tools,
      hand.request.tools.map((tool) => tool.name),
    );
  const differing = turns.map((turn) => [...turn.wrong, ...tools(turn)]);
  return [
    {
      name: `\`assay context\` on ${name}, less the start of ${agent}`,
      samples: turns.map(({ seconds, hand }) => seconds - hand.seconds),
      unit: ' s',
      target: { atMost: 3 },
      detail: `${agent} takes ${median(turns.map(({ hand }) => hand.seconds)).toFixed(1)} s`,
    },
    {
      name: 'Its tokens, over those sent by hand',
      samples: turns.map(({ group, hand }) => group.tokens / tokensIn(hand.request)),
      unit: '×',
    },
    {
      name: 'Tools and instruction files that differ',
      samples: differing.map(({ length }) => length),
      unit: '',
      target: { atMost: 0 },
      detail: differing[0]?.join(', '),
    },
  ];
}

/** Each sample starts with nothing stored. By hand, a clone's hooks and servers run unconfined. */
export async function measureContext(samples: number, clones: string[] = []): Promise<Figure[]> {
  process.env.PATH = `${packagePath('.cache/agents/node_modules/.bin')}:${process.env.PATH ?? ''}`;
  const figures: Figure[] = [];

  for (const clone of clones.length > 0 ? clones : [null]) {
    await withProject({}, async (cli) => {
      if (clone === null) {
        addRichSetup(cli.root);
      } else {
        git(cli.root, 'fetch', '--quiet', '--update-shallow', resolve(clone), 'HEAD');
        git(cli.root, 'reset', '--quiet', '--hard', 'FETCH_HEAD');
      }

      for (const { kind } of CLIS)
        figures.push(
          ...(await measureAgent(cli, clone ? basename(clone) : 'a small project', kind, samples)),
        );
    });
  }
  return figures;
}
