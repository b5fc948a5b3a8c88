import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { sha256 } from '../../lib/base/hash.js';
import { packagePath, programPath } from '../../lib/base/package-paths.js';
import { graphragFiles, legalbenchFiles } from '../support/dataset-files.js';
import { recordOf } from '../support/dataset-runs.js';
import { approve } from '../support/datasets.js';
import { testProject, testProvider } from '../support/project.js';
import { KEY_ENV, scriptedModel } from '../support/samples.js';
import { commit, scratchFolder } from '../support/scratch.js';
import { NEO4J_HOME } from './places.js';

const EXAMPLE = packagePath('examples', 'graph-backend');

/** Installs the example's packages once for each version of its lock file. */
async function examplePackages(): Promise<string> {
  const version = sha256(readFileSync(join(EXAMPLE, 'package-lock.json'))).slice(0, 8);
  const folder = packagePath('.cache', `graph-backend-${version}`);

  if (!existsSync(join(folder, 'node_modules/kuzu/kuzujs.node'))) {
    cpSync(EXAMPLE, folder, { recursive: true });
    await execa('npm', ['ci', '--no-audit', '--no-fund'], { cwd: folder });
  }
  return join(folder, 'node_modules');
}

/** A repository with the example, whose backends ingest with a scripted model that is also the judge. */
async function exampleProject(extract: (passage: string) => object) {
  const provider = await testProvider(({ messages, system }) =>
    JSON.stringify((system.includes('JSON Schema') ? approve : extract)(messages[0]?.text ?? '')),
  );
  const config = JSON.parse(readFileSync(join(EXAMPLE, 'config.json'), 'utf8')) as {
    backends: Record<string, object>;
  };
  for (const name of ['graph', 'neo4j'])
    config.backends[name] = { ...config.backends[name], model: 'scripted' };

  const cli = testProject(
    {
      'assay/config.json': {
        ...config,
        judge: { model: 'scripted' },
        ...scriptedModel(provider, 'openai-chat'),
      },
    },
    { ...KEY_ENV, NEO4J_HOME },
  );
  const filter = (path: string) => path !== join(EXAMPLE, 'node_modules');
  cpSync(EXAMPLE, join(cli.root, 'graph-backend'), { recursive: true, filter });
  symlinkSync(await examplePackages(), join(cli.root, 'graph-backend/node_modules'));
  commit(cli.root, {});
  return cli;
}

test('on Kuzu and on Neo4j, the example reaches a passage through a relation that the model extracted', async () => {
  const cli = await exampleProject((passage) => ({
    entities: [{ name: passage.includes('tenant') ? 'Gulls' : 'Walruses', label: 'Party' }],
    relations: [{ source: 'Walruses', type: 'SHARES_WITH', target: 'Gulls' }],
  }));
  const dataset = ['--dataset', 'legalbench-rag', '--data', scratchFolder(legalbenchFiles())];
  await cli.ok(
    'run',
    ...dataset,
    '--agents',
    'retrieve',
    '--arms',
    'graph,neo4j',
    '--run-id',
    'graph',
    '--yes',
  );

  for (const database of ['graph', 'neo4j']) {
    const sublet = cli
      .rows('graph')
      .find(
        ({ arm, answer }) => arm === database && answer?.includes('lease') && answer.includes('walruses'),
      );
    expect(sublet?.metrics).toMatchObject({ 'recall@1': 1 });
  }
  expect(await recordOf(cli, 'graph')).toMatchObject({
    backends: { graph: { schema: { version: '1' } } },
    code: { lockfile: 'graph-backend/package-lock.json' },
    usage: { by_purpose: { ingest: { llm_calls: 4 } } },
  });
});

test("two corpora have a Neo4j each, neither sees the other's data, and a second run skips ingest", async () => {
  const cli = await exampleProject(() => ({ entities: [], relations: [] }));
  const dataset = ['--dataset', 'graphrag-bench', '--data', scratchFolder(graphragFiles())];

  for (const run of ['first', 'second']) {
    await cli.ok('run', ...dataset, '--agents', 'retrieve', '--arms', 'neo4j', '--run-id', run, '--yes');

    // Both novels have every word of every question but its title, so one database would return both.
    const keepers = cli
      .rows(run)
      .map(({ id, answer }) => [id.split(':')[0], ...(answer?.match(/Marguerite|Barnaby/g) ?? [])].join(' '));
    expect(keepers.sort()).toEqual([
      'Novel-1 Marguerite',
      'Novel-1 Marguerite',
      'Novel-2 Barnaby',
      'Novel-2 Barnaby',
    ]);
  }

  const [first, second] = [await recordOf(cli, 'first'), await recordOf(cli, 'second')];
  expect(first.indexes.map(({ ingest_cache_hit }) => ingest_cache_hit)).toEqual([false, false]);
  expect(second.indexes.map(({ ingest_cache_hit }) => ingest_cache_hit)).toEqual([true, true]);
  expect(first.usage.by_purpose.ingest?.llm_calls).toBe(2);
  expect(second.usage.by_purpose.ingest?.llm_calls ?? 0).toBe(0);

  const { stdout: processes } = await execa('ps', ['-A', '-o', 'args=']);
  expect(processes).not.toContain(NEO4J_HOME);
});

test.each([
  ['build', {}, 'NEO4J_HOME is not set'],
  ['build', { NEO4J_HOME, JAVA_HOME: '/nowhere' }, 'spawn /nowhere/bin/java ENOENT'],
  ['build', { NEO4J_HOME, NEO4J_no_such__setting: '1' }, 'no.such_setting'],
  ['serve', { NEO4J_HOME }, 'Begin the backend\'s "build" with "neo4j.mjs build"'],
])('%s with %j says what is wrong, and runs nothing', async (action, variables, message) => {
  const env = { PATH: process.env.PATH, ASSAY_INDEX_DIR: scratchFolder(), ...variables };
  const argv = [programPath('neo4j'), action, 'echo', 'ran'];
  const result = await execa('node', argv, { env, extendEnv: false, reject: false });

  expect(result).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining(message) });
});
