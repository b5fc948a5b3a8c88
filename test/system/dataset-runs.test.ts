import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { sha256 } from '../../lib/base/hash.js';
import { packagePath } from '../../lib/base/package-paths.js';
import { healthbenchFiles, LEASE, legalbenchFiles } from '../support/dataset-files.js';
import { recordOf, scriptedDatasetProject } from '../support/dataset-runs.js';
import { testProject, testProvider } from '../support/project.js';
import { KEY_ENV, sampleFiles, scriptedModel, shellAgent } from '../support/samples.js';
import { commit, scratchFolder } from '../support/scratch.js';

const legalbench = ['run', '--dataset', 'legalbench-rag', '--data', scratchFolder(legalbenchFiles())];

test('healthbench runs lite, files its record without its trace, and refuses a search alone', async () => {
  const { cli, expectLiteRun } = await scriptedDatasetProject();
  const data = scratchFolder(healthbenchFiles());
  await expectLiteRun('healthbench', data);

  expect(readdirSync(join(cli.root, 'assay/results/lite/healthbench'))).toEqual(['record.json']);
  expect(
    (await cli.assay('run', '--dataset', 'healthbench', '--data', data, '--agents', 'retrieve')).stderr,
  ).toContain('a search alone has no score');
});

test('a command agent gets the corpus, chunking and schema, and is scored on its citations', async () => {
  const cite = '<cite path="cuad/lease #1.txt" chars="41-71"/>';
  const script = `cat cuad/*; echo " $ASSAY_CHUNKING $ASSAY_SCHEMA"; echo '${cite}'`;
  const mine = shellAgent(script, { chunking: { size: 7 }, schemas: { 'legalbench-rag': 'schema.yaml' } });
  const cli = testProject({
    'schema.yaml': 'version: 4',
    'assay/config.json': { agents: { mine }, arms: { own: {} } },
  });
  await cli.ok(...legalbench, '--agents', 'mine', '--limit', '1', '--run-id', 'own');

  expect(cli.rows('own')).toMatchObject([{ answer: `${LEASE} {"size":7} version: 4\n${cite}`, score: 1 }]);
  expect((await recordOf(cli, 'own')).agents.mine).toMatchObject({
    chunking: { size: 7 },
    schema: { version: '4' },
  });
});

test('a run of questions has a record and a trace too, which are not filed', async () => {
  const agents = { mine: shellAgent('echo src/answer.txt') };
  const cli = testProject(
    sampleFiles(1, { agents, arms: { grep: {} }, defaults: { agents: ['mine'], reps: 1 } }),
  );
  await cli.ok('run', '--run-id', 'questions');

  expect(await recordOf(cli, 'questions')).toMatchObject({
    cells: [{ id: 'Q1', score: 1 }],
    filing: { folder: null },
    trace: { sha256: sha256(readFileSync(cli.runFile('questions', 'trace.jsonl.gz'))) },
  });
});

/** Installs the example's packages once for each version of its lock file. */
async function graphPackages(example: string): Promise<string> {
  const folder = packagePath(
    '.cache',
    `graph-backend-${sha256(readFileSync(join(example, 'package-lock.json'))).slice(0, 8)}`,
  );

  if (!existsSync(join(folder, 'node_modules/kuzu/kuzujs.node'))) {
    cpSync(example, folder, { recursive: true });
    await execa('npm', ['ci', '--no-audit', '--no-fund'], { cwd: folder });
  }
  return join(folder, 'node_modules');
}

test('the graph example reaches a passage through a relation that the model extracted', async () => {
  const provider = await testProvider(({ messages }) => {
    const name = messages[0]?.text.includes('tenant') ? 'Gulls' : 'Walruses';
    return JSON.stringify({
      entities: [{ name, label: 'Party' }],
      relations: [{ source: 'Walruses', type: 'SHARES_WITH', target: 'Gulls' }],
    });
  });
  const example = packagePath('examples', 'graph-backend');
  const config = JSON.parse(readFileSync(join(example, 'config.json'), 'utf8')) as {
    backends: { graph: object };
  };
  const backends = { graph: { ...config.backends.graph, model: 'scripted' } };

  const cli = testProject(
    { 'assay/config.json': { ...config, backends, ...scriptedModel(provider, 'openai-chat') } },
    KEY_ENV,
  );
  cpSync(example, join(cli.root, 'graph-backend'), {
    recursive: true,
    filter: (path) => path !== join(example, 'node_modules'),
  });
  symlinkSync(await graphPackages(example), join(cli.root, 'graph-backend/node_modules'));
  commit(cli.root, {});
  await cli.ok(...legalbench, '--agents', 'retrieve', '--arms', 'graph', '--run-id', 'graph', '--yes');

  const sublet = cli
    .rows('graph')
    .find(({ answer }) => answer?.includes('lease') && answer.includes('walruses'));
  expect(sublet?.metrics).toMatchObject({ 'recall@1': 1 });
  expect(await recordOf(cli, 'graph')).toMatchObject({
    backends: { graph: { schema: { version: '1' } } },
    code: { lockfile: 'graph-backend/package-lock.json' },
    usage: { by_purpose: { ingest: { llm_calls: 2 } } },
  });
});
