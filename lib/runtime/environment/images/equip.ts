import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { OWNER_MARK } from '../../../base/folders.js';
import { contentKey } from '../../../base/hash.js';
import type { PlannedImage } from '../../../domain/environment.js';
import type { Image } from '../../../domain/sandbox.js';
import type { Storage } from '../../../storage/runs/run-store.js';
import { ensureTree } from '../../../storage/runs/trees.js';
import { askEngine, ImageUnavailable, removeContainers } from '../../sandbox/container/engine.js';
import { commonFlags, nodeIn } from '../../sandbox/container/flags.js';
import { NODE_MAJOR } from '../ecosystem.js';
import { imageFor } from '../options.js';
import { imageOfLines, pulledImage, type FoundImage, type ImageBuilder } from './build.js';

const RUN_MS = 120_000;
const IS_NEW_ENOUGH = `-e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)'`;

export const ADD_GIT = [
  '(apt-get update && apt-get install --yes --no-install-recommends git ca-certificates)',
  'apk add git',
  'dnf install --assumeyes git-core',
  'microdnf install --assumeyes git-core',
].join(' || ');

const newName = () => `${OWNER_MARK}-${randomBytes(4).toString('hex')}`;

/** Which of some shell commands succeed in an image. */
async function tryIn<Name extends string>(image: Image, tests: Record<Name, string>): Promise<Set<Name>> {
  const { engine, id, name } = image;
  const lines = Object.entries<string>(tests).map(
    ([key, test]) => `{ ${test}; } > /dev/null 2>&1 && echo ${key}`,
  );
  const flags = [...commonFlags(image, newName()), '--network=none', '--workdir=/', '--entrypoint=sh'];

  const { failed, stdout, lastLines } = await askEngine(
    engine,
    ['run', ...flags, id, '-c', `${lines.join('\n')}\ntrue`],
    RUN_MS,
  );
  if (failed)
    throw new ImageUnavailable(
      `${engine} could not run "sh" in the image of ${name}. Fix the engine, or choose an image with a shell.\n${lastLines}`,
    );
  return new Set(stdout.split('\n') as Name[]);
}

/** Stores the Node of an official image that has the same C library. */
async function storeLinuxNode(builder: ImageBuilder, storage: Storage, hasMusl: boolean): Promise<string> {
  const name = `node:${NODE_MAJOR}-${hasMusl ? 'alpine' : 'bookworm-slim'}`;
  const { id } = await pulledImage(
    builder,
    name,
    'Assay takes its Node from there. Add Node 20 or later to your image instead.',
  );
  const tree = `node-${contentKey(id)}`;

  await ensureTree(storage, tree, async (folder) => {
    const container = newName();
    try {
      const copy = ['cp', `${container}:/usr/local/bin/node`, join(folder, 'node')];
      for (const args of [['create', `--name=${container}`, id, 'true'], copy]) {
        const { failed, lastLines } = await askEngine(builder.engine, args, RUN_MS);
        if (failed)
          throw new ImageUnavailable(
            `Node could not be copied from ${name}. Add it to your image.\n${lastLines}`,
          );
      }
    } finally {
      await removeContainers(builder.engine, [container]);
    }
  });
  return tree;
}

/** Finds a Node that runs Assay's programs in an image, and builds on the image if git is wanted and it has none. */
export async function equipImage(
  builder: ImageBuilder,
  storage: Storage,
  found: FoundImage,
  wantsGit = true,
): Promise<PlannedImage> {
  const { engine } = builder;
  const onHost = { engine, ...found, node: process.platform === 'linux' ? process.execPath : null };
  const passed = await tryIn(onHost, {
    git: 'git --version',
    musl: 'ls /lib/ld-musl-*',
    ownNode: `node ${IS_NEW_ENOUGH}`,
    hostNode: onHost.node === null ? 'false' : `${nodeIn(onHost)} ${IS_NEW_ENOUGH}`,
  });

  const needsNode = !passed.has('hostNode') && !passed.has('ownNode');
  const additions = [
    ...(passed.has('git') || !wantsGit ? [] : [`RUN ${ADD_GIT}`]),
    ...(needsNode && passed.has('musl') ? ['RUN apk add libstdc++'] : []),
  ];
  const lines = [`FROM ${found.id}`, 'USER root', ...additions];
  const { id } =
    additions.length === 0
      ? found
      : await imageOfLines(builder, `${found.name}, with git`, 'Add git to it yourself.', lines, []);
  const image = { engine, name: found.name, id, agents: {} };
  if (!needsNode) return { ...image, node: passed.has('hostNode') ? 'host' : 'image' };

  const equipped = { ...image, node: { tree: await storeLinuxNode(builder, storage, passed.has('musl')) } };
  const ready = await imageFor(storage, equipped);
  if ((await tryIn(ready, { node: `${nodeIn(ready)} ${IS_NEW_ENOUGH}` })).has('node')) return equipped;
  throw new ImageUnavailable(
    `Node ${NODE_MAJOR} does not start in the image of ${found.name}. Add Node 20 or later to it, or choose a newer image.`,
  );
}
