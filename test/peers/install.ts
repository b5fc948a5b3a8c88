/** Installs into .cache/peers the tools that are named, or else those that the tests use, with what they need. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../lib/base/hash.js';
import { packagePath } from '../../lib/base/package-paths.js';
import { findConda } from '../../lib/base/tool-cache.js';
import { NEO4J_HOME, PEERS, PEERS_FOLDER as FOLDER, programOf, type Peer } from './places.js';

const run = (program: string, ...args: string[]) => execFileSync(program, args, { stdio: ['ignore', 2, 2] });
const tools = join(FOLDER, 'tools');

function once(folder: string, mark: string, make: () => void): void {
  if (existsSync(join(folder, mark))) return;
  rmSync(folder, { recursive: true, force: true });
  make();
  writeFileSync(join(folder, mark), '');
}

mkdirSync(FOLDER, { recursive: true });
once(tools, 'made', () => {
  const from = ['--prefix', tools, '--override-channels', '--channel', 'conda-forge'];
  run(
    findConda() ?? 'micromamba',
    'create',
    '--yes',
    '--quiet',
    ...from,
    'python=3.13',
    'pip',
    'docker-compose',
  );
  run(join(tools, 'bin/pip'), 'install', '--quiet', '--root-user-action=ignore', 'uv');
});

const forTests = [
  'swebench',
  'graphify',
  ...(process.env.ASSAY_TEST_SHORT ? [] : ['harbor', 'phoenix', 'neo4j']),
];
const names = process.argv.length > 2 ? process.argv.slice(2) : forTests;

if (names.includes('neo4j')) {
  const pom = packagePath('examples/graph-backend/neo4j.pom.xml');
  once(NEO4J_HOME, sha256(readFileSync(pom)), () =>
    run('mvn', '-B', '-q', '-f', pom, 'dependency:copy-dependencies', `-DoutputDirectory=${NEO4J_HOME}/lib`),
  );
}

for (const peer of names.filter((name) => name !== 'neo4j') as Peer[]) {
  once(join(FOLDER, peer), PEERS[peer], () => {
    const uv = join(tools, 'bin/uv');
    run(uv, 'venv', '--quiet', '--python', join(tools, 'bin/python'), join(FOLDER, peer));
    run(
      uv,
      'pip',
      'install',
      '--quiet',
      '--compile-bytecode',
      '--python',
      programOf(peer, 'python'),
      PEERS[peer],
    );
  });
}
