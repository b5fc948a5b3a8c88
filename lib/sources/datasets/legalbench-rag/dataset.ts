import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../../base/input-error.js';
import { groupBy } from '../../../base/lists.js';
import { displayPath } from '../../../base/text-file.js';
import type { Corpus, Dataset, DatasetQuestion } from '../dataset.js';
import { listRequired, type DataFiles } from '../files/data-files.js';
import { readJson } from '../files/read.js';
import { meanOfGroups, meanValue } from '../means.js';
import { legalbenchRagGrader } from './grader.js';
import { keySchema } from './key.js';
import { firstRandom, pythonJson } from './python.js';

const SOURCES = ['privacy_qa', 'contractnli', 'maud', 'cuad'];
const MINI_QUESTIONS = 194;

const benchmarkSchema = z.object({
  tests: z.array(z.object({ query: z.string().min(1), snippets: keySchema })),
});

async function readSource(files: DataFiles, path: string): Promise<DatasetQuestion[]> {
  const source = basename(path, '.json');
  const { tests } = await readJson(await files.get(path), benchmarkSchema);
  const seen = new Map<string, number>();

  return tests.map(({ query, snippets }) => {
    const key = snippets.map((snippet) => ({ ...snippet, file_path: snippet.file_path.normalize('NFC') }));
    const digest = createHash('sha1').update(pythonJson([query, key.map(({ span }) => span)]));
    const id = `${source}:${digest.digest('hex').slice(0, 8)}`;
    const occurrence = (seen.get(id) ?? 0) + 1;
    seen.set(id, occurrence);

    return {
      // Upstream scores a repeated question each time, so each gets an id.
      id: occurrence === 1 ? id : `${id}-${occurrence}`,
      cls: source,
      prompt: query,
      corpus: 'contracts',
      document: snippets[0]?.file_path ?? '',
      key,
      evidence: [...new Set(key.map((snippet) => snippet.file_path))],
      restricted: false,
    };
  });
}

/**
 * Reads each document, and checks that every span holds the answer that the benchmark gives for it. Line endings are
 * normalised as in Python's text mode, because upstream's offsets count characters in that form.
 */
async function readCorpus(files: DataFiles, questions: readonly DatasetQuestion[]): Promise<Corpus> {
  const snippets = questions.flatMap(({ id, key }) =>
    keySchema.parse(key).map((snippet) => ({ id, ...snippet })),
  );
  const corpus: Corpus = new Map();

  for (const [path, held] of groupBy(snippets, (snippet) => snippet.file_path)) {
    const file = await files.get(`corpus/${path}`);
    const text = (await readFile(file, 'utf8')).replace(/\r\n?/g, '\n');
    const points = /[\uD800-\uDBFF]/.test(text) ? Array.from(text) : null;

    for (const { id, span, answer } of held) {
      if ((points?.slice(...span).join('') ?? text.slice(...span)) === answer) continue;
      throw new InputError(
        `characters ${span.join('-')} are not the answer that question ${id} gives for them. The document or its benchmark file has changed: restore it.`,
        { file: displayPath(file) },
      );
    }
    corpus.set(path, text);
  }
  return corpus;
}

function miniSet(questions: readonly DatasetQuestion[]): DatasetQuestion[] {
  if (questions.length <= MINI_QUESTIONS) return [...questions];

  const documents = [...groupBy(questions, ({ document }) => document)];
  const drawn = documents.map(([document, asked]) => ({ asked, draw: firstRandom(document) }));
  return drawn
    .sort((a, b) => a.draw - b.draw)
    .flatMap(({ asked }) => asked)
    .slice(0, MINI_QUESTIONS);
}

export const legalbenchRag: Dataset = {
  name: 'legalbench-rag',
  grader: legalbenchRagGrader,
  notice:
    'LegalBench-RAG, by Pipitone and Houir Alami (arXiv 2408.10343). Its code and PrivacyQA are under the MIT licence, and ContractNLI and CUAD under CC BY 4.0. The terms of MAUD are unverified. Credit these sources when you pass on a trace.',
  upstream: [
    {
      host: 'huggingface',
      repo: 'awinml/legalbench-rag',
      revision: '0263f7b2a9fb811f984ead05a0aa0d796a456124',
      sums: 'SHA256SUMS',
      joined: {
        paths: SOURCES.map((source) => `benchmarks/${source}.json`),
        sha256: '991d965c4e33873cd4db2cfc6e06786a2f313d6d9d310c798e69efde02e0906c',
      },
    },
  ],

  async read({ files }) {
    const paths = await listRequired(files, /^benchmarks\/[^/]+\.json$/, 'benchmarks/<source>.json');
    const sources = await Promise.all(paths.map((path) => readSource(files, path)));
    return { questions: sources.flat(), corpus: (_id, questions) => readCorpus(files, questions) };
  },

  selectFull: (questions) => [...groupBy(questions, ({ cls }) => cls).values()].flatMap(miniSet),

  aggregate: {
    method: 'the mean of each source, then the sources weighted equally',
    of: (values) => meanOfGroups(values, ({ cls }) => cls, meanValue),
  },
};
