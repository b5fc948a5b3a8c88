/** Gives Podman settings and storage of its own in .cache/containers, and makes the tests' images, pulling none. */
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFiles } from '../support/files.js';
import { BASE_IMAGE, CONTAINERS_FOLDER as FOLDER, ENGINE_ENV, MINIMAL_IMAGE } from '../support/isolation.js';

const APT_SOURCES = ['/etc/apt/sources.list.d/debian.sources', '/etc/apt/sources.list'].filter(existsSync);
const NODE_PREFIX = dirname(dirname(process.execPath));
const OFFICIAL_NODE = `docker.io/library/node:${Number.parseInt(process.versions.node, 10)}`;
// Podman takes at most 50 characters here, and two checkouts must not share it.
const RUN_ROOT = `/run/assay-tests-${createHash('sha256').update(FOLDER).digest('hex').slice(0, 12)}`;

const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, {
    env: { ...process.env, ...ENGINE_ENV },
    stdio: ['ignore', 'ignore', 'inherit'],
  });

function build(dockerfile: string[], context: string, ...tags: string[]): void {
  writeFiles(context, { Dockerfile: dockerfile.join('\n') });
  run('podman', 'build', '--network=host', ...tags.map((tag) => `--tag=${tag}`), context);
}

writeFiles(FOLDER, {
  // `crun` refuses a host with both versions of cgroups, and a nested host may not raise its limits.
  'containers.conf': [
    '[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"',
    '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n',
  ].join('\n'),
  'storage.conf': [
    `[storage]\ndriver = "overlay"\ngraphroot = "${FOLDER}/storage"\nrunroot = "${RUN_ROOT}"`,
    '[storage.options.overlay]\nskip_mount_home = "true"\n',
  ].join('\n'),
  'registries.conf': '[[registry]]\nlocation = "docker.io"\nblocked = true\n',
});

if (!existsSync(join(FOLDER, 'made'))) {
  const context = join(FOLDER, 'context');
  const root = join(context, 'root.tar');
  mkdirSync(context, { recursive: true });

  run('mmdebstrap', '--quiet', '--variant=apt', 'bookworm', root, ...APT_SOURCES.slice(0, 1));
  run(
    'podman',
    'import',
    '--quiet',
    '--change=ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
    root,
    MINIMAL_IMAGE,
  );
  rmSync(root);

  const install = 'RUN apt-get update && apt-get install --yes --no-install-recommends git procps curl';
  build([`FROM ${MINIMAL_IMAGE}`, install], context, BASE_IMAGE);

  // A stand-in for Node's official images, with this machine's Node and npm where they have theirs.
  run('cp', '-R', process.execPath, join(NODE_PREFIX, 'lib/node_modules/npm'), context);
  const addNode = [
    'COPY node /usr/local/bin/node',
    'COPY npm /usr/local/lib/node_modules/npm',
    'RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm',
  ];
  build(
    [`FROM ${BASE_IMAGE}`, ...addNode],
    context,
    `${OFFICIAL_NODE}-bookworm`,
    `${OFFICIAL_NODE}-bookworm-slim`,
  );

  rmSync(context, { recursive: true });
  writeFiles(FOLDER, { made: '' });
}
