import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { sha256 } from '../../../lib/base/hash.js';
import { download } from '../../../lib/sources/datasets/files/download.js';
import { datasetNamed } from '../../../lib/sources/datasets/table.js';
import { legalbenchFiles } from '../../support/dataset-files.js';
import { load } from '../../support/datasets.js';
import { startHttpServer, type Received } from '../../support/http-server.js';
import { scratchFolder } from '../../support/scratch.js';

const CONTENT = 'abcdefghij'.repeat(100);

/** Serves the range that is asked for, and drops the connection after `most` bytes of it. */
function serveRange({ headers }: Received, response: ServerResponse, most = Infinity): void {
  const rest = CONTENT.slice(Number(/\d+/.exec(headers.range ?? '0')?.[0]));
  response.writeHead(headers.range ? 206 : 200, { 'content-length': rest.length });

  if (rest.length <= most) response.end(rest);
  else response.write(rest.slice(0, most), () => setTimeout(() => response.destroy(), 50));
}

async function downloadFrom(answer: Parameters<typeof startHttpServer>[0]) {
  const { url, requests } = await startHttpServer(answer);
  const file = join(scratchFolder(), 'data.json');
  const messages: string[] = [];
  const run = () =>
    download({ url, headers: {}, file, sha256: sha256(CONTENT) }, (line) => messages.push(line));
  return { file, requests, messages, run };
}

test('a download shows progress, happens once, and is made again if the file is damaged', async () => {
  const { file, requests, messages, run } = await downloadFrom(serveRange);
  await Promise.all([run(), run()]);
  expect([requests.length, messages]).toEqual([1, ['Downloading data.json: 0.0 of 0.0 MB']]);

  writeFileSync(file, 'damaged');
  await run();
  expect(readFileSync(file, 'utf8')).toBe(CONTENT);
});

test('a download that keeps being cut off names the file, and the next run goes on from there', async () => {
  const { file, requests, run } = await downloadFrom((request, response) =>
    serveRange(request, response, 300),
  );

  await expect(run()).rejects.toThrow(/data\.json {2}the download from .* was cut off/);
  expect(existsSync(file)).toBe(false);

  await run();
  expect(requests.at(-1)?.headers.range).toBe('bytes=900-');
  expect(readFileSync(file, 'utf8')).toBe(CONTENT);
});

test('a server that ignores ranges is read from the start', async () => {
  const { file, run } = await downloadFrom((_request, response) => response.end(CONTENT));
  writeFileSync(`${file}.partial`, 'abc');

  await run();
  expect(readFileSync(file, 'utf8')).toBe(CONTENT);
});

test('a missing file is not asked for twice', async () => {
  const { requests, run } = await downloadFrom((_request, response) => response.writeHead(404).end());

  await expect(run()).rejects.toThrow('failed: the server answered 404');
  expect(requests).toHaveLength(1);
});

test.each([
  ['financebench', 'financebench_open_source.jsonl', '/patronus-ai/financebench/cc39aeb4'],
  ['graphrag-bench', 'medical_questions.json', '/datasets/GraphRAG-Bench/GraphRAG-Bench/resolve/dc3a111e'],
  ['beam', '100K-00000-of-00001.parquet', '/datasets/Mohammadta/BEAM/resolve/3205395e'],
  ['healthbench', 'hard_2025-05-08-21-00-10.jsonl', '/datasets/openai/healthbench/resolve/40ee1968'],
])('%s asks for its pinned revision, and refuses other bytes', async (name, file, address) => {
  const { url, requests } = await startHttpServer((_request, response) => response.end('[]'));
  const loading = load(name, { env: { HF_ENDPOINT: url, ASSAY_GITHUB_ENDPOINT: url, HF_TOKEN: 'hf_test' } });

  await expect(loading).rejects.toThrow(new RegExp(`${file} .* not the pinned`));
  expect(requests[0]?.path).toContain(address);
  expect(requests[0]?.headers.authorization).toBe(name === 'financebench' ? undefined : 'Bearer hf_test');
});

test('legalbench-rag downloads through redirects by its list of hashes, and then needs no network', async () => {
  const files = Object.entries(legalbenchFiles()).map(
    ([path, content]) => [path, typeof content === 'string' ? content : JSON.stringify(content)] as const,
  );
  const served = new Map([
    ...files,
    ['SHA256SUMS', files.map(([path, text]) => `${sha256(text)}  ${path}\n`).join('')],
  ]);
  const { url, requests } = await startHttpServer(({ path }, response) => {
    const [, name] = /\/resolve\/\w+\/(.*)/.exec(path) ?? [];
    if (name) response.writeHead(302, { location: `/${encodeURIComponent(name)}` }).end();
    else response.end(served.get(path.slice(1)) ?? '');
  });

  const dataset = datasetNamed('legalbench-rag');
  const joined = {
    paths: ['benchmarks/cuad.json'],
    sha256: sha256(served.get('benchmarks/cuad.json') ?? ''),
  };
  const repinned = { ...dataset, upstream: dataset.upstream.map((upstream) => ({ ...upstream, joined })) };
  const options = { env: { HF_ENDPOINT: url }, stateDir: scratchFolder() };

  const { items, source } = await load(repinned, options);
  expect(items).toHaveLength(3);
  expect(source.details.upstream).toMatchObject([{ repo: 'awinml/legalbench-rag' }]);

  requests.length = 0;
  await load(repinned, options);
  expect(requests).toEqual([]);

  await expect(load(dataset, options)).rejects.toThrow('do not have their pinned SHA-256');
});
