import * as z from 'zod';
import { InputError } from '../../../base/input-error.js';
import { displayPath } from '../../../base/text-file.js';
import type { Corpus, Dataset, DatasetQuestion } from '../dataset.js';
import { listRequired, type DataFiles } from '../files/data-files.js';
import { nameSchema, readJson } from '../files/read.js';
import { sample } from '../selection.js';
import { graphragBenchGrader } from './grader.js';
import { QUESTION_TYPES, type GraphragKey } from './key.js';

const QUESTION_FILE = /^(Datasets|Datas)\/Questions\/(novel|medical)_questions\.json$/;
const FULL_NOVELS = ['Novel-2544', 'Novel-8559', 'Novel-25646', 'Novel-41603'];
const FULL_NOVEL_QUESTIONS = 120;
const FULL_MEDICAL_QUESTIONS = 130;

const questionSchema = z.object({
  id: z.string(),
  source: nameSchema,
  question: z.string().min(1),
  answer: z.string(),
  question_type: z.enum(QUESTION_TYPES),
  /** Depending on the dataset's revision, this is absent (the earliest), a list, or one string (the latest). */
  evidence: z.union([z.array(z.string()), z.string().transform((text) => text.split('; '))]).nullish(),
});

/** The medical file is a bare object in later revisions. */
const corporaSchema = z.preprocess(
  (value) => [value].flat(),
  z.array(z.object({ corpus_name: z.string(), context: z.string() })),
);

async function readQuestions(files: DataFiles, path: string): Promise<DatasetQuestion[]> {
  const rows = await readJson(await files.get(path), z.array(questionSchema));

  return rows.map(({ id, source, question, answer, question_type: type, evidence }) => ({
    // Upstream gives one id to questions about two different novels.
    id: `${source}:${id}`,
    cls: type,
    prompt: question,
    corpus: source,
    document: source,
    key: { type, answer, evidence: evidence?.filter(Boolean) ?? [] } satisfies GraphragKey,
    evidence: [`${source}.txt`],
    restricted: path.endsWith('medical_questions.json'),
  }));
}

async function readCorpus(files: DataFiles, path: string, name: string): Promise<Corpus> {
  const file = await files.get(path);
  const found = (await readJson(file, corporaSchema)).find((corpus) => corpus.corpus_name === name);
  if (found) return new Map([[`${name}.txt`, found.context]]);

  throw new InputError(`questions are asked of "${name}", which is not here. Add it, or remove them.`, {
    file: displayPath(file),
  });
}

export const graphragBench: Dataset = {
  name: 'graphrag-bench',
  grader: graphragBenchGrader,
  notice:
    'GraphRAG-Bench (arXiv 2506.05690). Its code is under the MIT licence; its data states none. The novels are in the public domain in the United States. The medical corpus is from the NCCN patient guidelines, which may not be reproduced without written consent, so no trace that uses it is filed here.',
  upstream: [
    {
      host: 'huggingface',
      repo: 'GraphRAG-Bench/GraphRAG-Bench',
      revision: 'dc3a111e77dbaf8bbaf51ef331f3cfc9b1b5c546',
      files: {
        'Datasets/Corpus/novel.json': '0e79a0dae5a420e8ee0ecffb04f7ddf8d441a4d868fbbe5a011baa2196b9702f',
        'Datasets/Corpus/medical.json': '12eff34c994dcf101f83968c832bce15dab3c19176da855706f8c9b5cc208758',
        'Datasets/Questions/novel_questions.json':
          '90214823709fc5ff5858e1688c4efd56d64995ebbbcc70f6ab9e8953cc7dc43f',
        'Datasets/Questions/medical_questions.json':
          '9af76a619e24d84f5509ba10274fbba465e901140a34c4429821f68686f0277b',
      },
    },
  ],

  async read({ files }) {
    const questions: DatasetQuestion[] = [];
    const corpusFiles = new Map<string, string>();

    for (const path of await listRequired(files, QUESTION_FILE, 'Datasets/Questions/novel_questions.json')) {
      for (const question of await readQuestions(files, path)) {
        questions.push(question);
        corpusFiles.set(question.corpus, path.replace(QUESTION_FILE, '$1/Corpus/$2.json'));
      }
    }
    return { questions, corpus: (id) => readCorpus(files, corpusFiles.get(id) ?? '', id) };
  },

  selectFull(questions) {
    const novels = questions.filter(({ corpus }) => FULL_NOVELS.includes(corpus));
    const medical = questions.filter(({ restricted }) => restricted);
    return [...sample(novels, FULL_NOVEL_QUESTIONS), ...sample(medical, FULL_MEDICAL_QUESTIONS)];
  },
};
