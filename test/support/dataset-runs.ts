import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from '@jest/globals';
import { sumUsd } from '../../lib/domain/money.js';
import type { RunRecord } from '../../lib/domain/record.js';
import type { Report } from '../../lib/results/analysis/report.js';
import { readRecord } from '../../lib/results/records/read.js';
import { TRACE_FILE, traceTotals } from '../../lib/results/records/trace/file.js';
import type { Cli } from './cli.js';
import { approve } from './datasets.js';
import { testProject, testProvider } from './project.js';
import type { Script } from './provider.js';
import { KEY, KEY_ENV, PRICE, scriptedModel } from './samples.js';

export const recordOf = (cli: Cli, run: string) => readRecord(cli.runFile(run, 'record.json'));

/** As an agent it searches once and then answers; as a judge it approves. */
const searchThenAnswer: Script = ({ messages, tools, system }) => {
  const prompt = messages[0]?.text ?? '';
  if (system.includes('JSON Schema')) return JSON.stringify(approve(prompt));

  const search = tools.find(({ name }) => name.includes('search'));
  if (!search || messages.length > 1) return 'A scripted answer.';
  return { toolCalls: [{ name: search.name, input: { query: prompt } }] };
};

/** A repository whose agent and judge are a scripted model, and a check of one lite run in it. */
export async function scriptedDatasetProject() {
  const provider = await testProvider(searchThenAnswer, { price: PRICE, key: KEY });
  const config = { defaults: { agents: ['api'], models: ['scripted'] }, ...scriptedModel(provider) };
  const cli = testProject({ 'assay/config.json': config }, KEY_ENV);

  async function expectLiteRun(dataset: string, data: string): Promise<RunRecord> {
    const callsBefore = provider.requests.length;
    const flags = ['--dataset', dataset, '--data', data, '--run-id', dataset, '--yes', '--no-baseline'];
    const report = await cli.json<Report>('run', ...flags);
    const record = await recordOf(cli, dataset);

    expect(report.warnings.join()).toContain('smoke test');
    expect(cli.rows(dataset).map(({ outcome, score }) => [outcome, score !== null && score > 0])).toEqual(
      Array(record.source.n_questions).fill(['ok', true]),
    );
    expect(record.filing.reasons).toEqual([]);
    expect(await readRecord(join(cli.root, 'assay/results/lite', dataset, 'record.json'))).toEqual(record);

    expect(record.usage).toMatchObject({
      ...(await traceTotals(cli.runFile(dataset, TRACE_FILE))),
      usage_complete: true,
    });
    expect(record.usage.llm_calls).toBe(provider.requests.length - callsBefore);
    expect(record.usage.cost_usd).toBe(sumUsd(cli.spend(dataset).map(({ costUsd }) => costUsd)));

    const trace = gunzipSync(readFileSync(cli.runFile(dataset, TRACE_FILE))).toString();
    expect([trace.includes('A scripted answer.'), trace.includes('<hit '), trace.includes(KEY)]).toEqual([
      true,
      true,
      false,
    ]);

    // Ids, names and hashes never have three words in a row, and any quoted text does.
    expect(JSON.stringify({ ...record, aggregation: '' })).not.toMatch(/\w+ \w+ \w+/);
    return record;
  }
  return { cli, expectLiteRun };
}
