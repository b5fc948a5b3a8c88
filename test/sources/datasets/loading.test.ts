import { describe, expect, test } from '@jest/globals';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { parsePythonLiteral } from '../../../lib/sources/datasets/beam/python-literal.js';
import { firstRandom, pythonJson } from '../../../lib/sources/datasets/legalbench-rag/python.js';
import { DATASETS } from '../../../lib/sources/datasets/table.js';
import {
  BEAM_SESSION,
  beamFiles,
  financebenchFiles,
  graphragFiles,
  healthbenchFiles,
  LEASE,
  legalbenchFiles,
  pdfOf,
  snippet,
} from '../../support/dataset-files.js';
import { corpusText, load } from '../../support/datasets.js';
import { scratchFolder, type Files } from '../../support/scratch.js';

const loadFiles = (name: string, files: Files) => load(name, { data: scratchFolder(files) });

test('a misspelt dataset and a missing folder are refused with the fix', async () => {
  expect(() => load('finanecbench', {})).toThrow('Did you mean "financebench"?');
  await expect(load('beam', { data: '/no/such/folder' })).rejects.toThrow('there is no such folder');
});

test.each(DATASETS.map(({ name }) => name))('%s names the file that an empty folder lacks', async (name) => {
  await expect(loadFiles(name, {})).rejects.toThrow(/\.json/);
});

describe('legalbench-rag', () => {
  const single = (path: string, onDisk: string, text: string, ...snippets: object[]) => ({
    [`corpus/${path}`]: onDisk,
    'benchmarks/maud.json': { tests: snippets.map((entry) => ({ query: text, snippets: [entry] })) },
  });

  test('spans count code points, a byte-order mark and one character for CRLF', async () => {
    const text = '\uFEFF😀 first\nsecond';
    const files = single('a.txt', text.replace('\n', '\r\n'), 'Which?', snippet('a.txt', text, 'second'));

    expect(corpusText(await loadFiles('legalbench-rag', files), 'contracts')).toEqual({ 'a.txt': text });
  });

  test('a document is found when its name lost ":" and "|" or changed its accents on disk', async () => {
    const files = single('cafe\u0301_a__b.txt', LEASE, 'Which?', snippet('café:a||b.txt', LEASE, 'Gulls'));
    const loaded = await loadFiles('legalbench-rag', files);

    expect(Object.keys(corpusText(loaded, 'contracts'))).toEqual(loaded.items[0]?.evidence);
  });

  test('a repeated question is kept, under its own id', async () => {
    const gulls = snippet('a.txt', LEASE, 'Gulls');
    const { items } = await loadFiles('legalbench-rag', single('a.txt', LEASE, 'Which?', gulls, gulls));

    expect(items[1]?.id).toBe(`${items[0]?.id ?? ''}-2`);
  });

  test('a span that does not match its text names the document', async () => {
    const files = { ...legalbenchFiles(), 'corpus/cuad/lease #1.txt': ` ${LEASE}` };
    await expect(loadFiles('legalbench-rag', files)).rejects.toThrow(/lease #1\.txt {2}characters 41-71/);
  });

  test('a path that leads out of the corpus is not followed', async () => {
    const files = {
      ...single('a.txt', LEASE, 'Which?', snippet('../b.txt', LEASE, 'Gulls')),
      'b.txt': LEASE,
    };
    await expect(loadFiles('legalbench-rag', files)).rejects.toThrow('needs this file');
  });

  test('draws and ids are those of Python', () => {
    expect(firstRandom('privacy_qa/Fiverr.txt')).toBe(0.13679912426036056);
    expect(pythonJson(['é "a"', [[1, 2]]])).toBe('["\\u00e9 \\"a\\"", [[1, 2]]]');
  });
});

describe('graphrag-bench', () => {
  test('each novel is a corpus of its own, and a shared upstream id stays two questions', async () => {
    const loaded = await loadFiles('graphrag-bench', graphragFiles());

    expect(new Set(loaded.items.map(({ id }) => id)).size).toBe(4);
    expect(Object.keys(corpusText(loaded, 'Novel-2'))).toEqual(['Novel-2.txt']);
    expect(loaded.items[0]?.key).toMatchObject({ evidence: ['A keeper is there.', 'The lamp is trimmed.'] });
    expect(loaded.source.details.restricted).toBe(false);
  });

  test('the medical corpus loads as a bare object, and restricts the trace', async () => {
    const question = { id: 'a', source: 'Medical', question: 'Why?', answer: 'So.' };
    const loaded = await loadFiles('graphrag-bench', {
      'Datas/Corpus/medical.json': { corpus_name: 'Medical', context: 'Guidance.' },
      'Datas/Questions/medical_questions.json': [{ ...question, question_type: 'Fact Retrieval' }],
    });

    expect(corpusText(loaded, 'Medical')).toEqual({ 'Medical.txt': 'Guidance.' });
    expect(loaded.source.details.restricted).toBe(true);
  });

  test('a cut-off file is named with its line', async () => {
    const files = { ...graphragFiles(), 'Datasets/Corpus/novel.json': '[\n{"corpus_name": "Nov' };
    await expect(loadFiles('graphrag-bench', files)).rejects.toThrow(
      /novel\.json:2 {2}this is not valid JSON/,
    );
  });
});

describe('financebench', () => {
  test('each page of a PDF is a file, counted from 0', async () => {
    const loaded = await loadFiles('financebench', financebenchFiles());

    expect(loaded.items[0]?.evidence).toEqual(['KELP_2020_10K/page-0001.txt']);
    expect(corpusText(loaded, 'filings')['KELP_2020_10K/page-0001.txt']).toBe('Revenue was 42 million clams');
  });

  test.each([
    ['<html>Not found</html>', 'cannot be read'],
    ['', 'cannot be read'],
    [pdfOf(['', '']), 'it has no text'],
    [pdfOf(['One page']), 'beyond'],
  ])('an unusable PDF is named (%#)', async (pdf, problem) => {
    const files = { ...financebenchFiles(), 'pdfs/KELP_2020_10K.pdf': pdf };
    await expect(loadFiles('financebench', files)).rejects.toThrow(
      new RegExp(`KELP_2020_10K.pdf .*${problem}`),
    );
  });
});

describe('beam', () => {
  const corpus = {
    'message-00000.txt': 'Session 1, May-01-2024, user:\nI bought a kayak\n',
    'message-00001.txt': 'Session 1, May-01-2024, assistant:\nEnjoy paddling\n',
  };

  test('only the chat is ingested, with its dates and without the marks of its generator', async () => {
    const loaded = await loadFiles('beam', beamFiles());

    expect(corpusText(loaded, 'conv3')).toEqual(corpus);
    expect(loaded.items.map(({ id, evidence }) => [id, evidence])).toEqual([
      ['conv3:abstention:0', []],
      ['conv3:knowledge_update:0', ['message-00000.txt']],
    ]);
  });

  test('sessions that are wrapped in plans give the same corpus', async () => {
    const chat = [{ 'plan-1': [{ turns: [BEAM_SESSION] }] }];
    const loaded = await loadFiles('beam', { ...beamFiles(), 'chats/100K/3/chat.json': chat });

    expect(corpusText(loaded, 'conv3')).toEqual(corpus);
  });

  test('a Parquet split gives the same corpus', async () => {
    const list = (name: string) => [
      { name, repetition_type: 'OPTIONAL' as const, converted_type: 'LIST' as const, num_children: 1 },
      { name: 'list', repetition_type: 'REPEATED' as const, num_children: 1 },
    ];
    const text = (name: string) =>
      ({ name, repetition_type: 'OPTIONAL', type: 'BYTE_ARRAY', converted_type: 'UTF8' }) as const;
    const parquet = parquetWriteBuffer({
      schema: [
        { name: 'root', num_children: 3 },
        ...['conversation_id', 'probing_questions'].map(text),
        ...['chat', 'element'].flatMap(list),
        { name: 'element', repetition_type: 'OPTIONAL', num_children: 4 },
        ...['role', 'content', 'time_anchor'].map(text),
        { name: 'id', repetition_type: 'OPTIONAL', type: 'INT64' },
      ],
      columnData: [
        { name: 'conversation_id', data: ['3'] },
        {
          name: 'probing_questions',
          data: [`{'abstention': [{'question': "Who's there?", 'rubric': ['None']}]}`],
        },
        { name: 'chat', data: [[BEAM_SESSION.map((message) => ({ ...message, id: BigInt(message.id) }))]] },
      ],
    });
    const loaded = await loadFiles('beam', { 'data/100K-00000-of-00001.parquet': Buffer.from(parquet) });

    expect(corpusText(loaded, 'conv3')).toEqual(corpus);
    expect(loaded.items).toMatchObject([{ prompt: "Who's there?", key: { rubric: ['None'] } }]);
  });

  test('a Python literal is read with its escapes and constants', () => {
    const literal = String.raw`{'a': ['it\'s "so"\n', '\xa0\u2019\U0001f600\\n'], "b": [True, None, 1.5]}`;
    expect(parsePythonLiteral(literal)).toEqual({
      a: ['it\'s "so"\n', '\u00a0’😀\\n'],
      b: [true, null, 1.5],
    });
  });
});

describe('healthbench', () => {
  test('the agent gets the whole conversation and the pooled passages, and never the rubric', async () => {
    const loaded = await loadFiles('healthbench', healthbenchFiles());

    expect(loaded.items.map(({ cls, prompt }) => [cls, prompt])).toEqual([
      ['hedging', 'Why do sailors get scurvy?'],
      [
        'communication',
        'user: I feel queasy.\n\nassistant: Since when?\n\nuser: Since boarding; seasickness, maybe?',
      ],
    ]);
    expect(Object.keys(corpusText(loaded, 'medcorp')).sort()).toEqual([
      'passage-Maritime_0.txt',
      'passage-Maritime_1.txt',
    ]);
  });

  test('a cut-off line is named without being quoted', async () => {
    const files = { ...healthbenchFiles(), 'hard_2025-05-08-21-00-10.jsonl': '\n{"prompt": "private' };
    const error = await loadFiles('healthbench', files).catch(String);

    expect(error).toMatch(/\.jsonl:2 {2}this line is not JSON/);
    expect(error).not.toContain('private');
  });
});
