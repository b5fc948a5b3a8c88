import * as z from 'zod';
import type { Dataset, DatasetQuestion } from '../dataset.js';
import { listRequired, type DataFiles } from '../files/data-files.js';
import { readJsonLines } from '../files/read.js';
import { meanValue } from '../means.js';
import { sample } from '../selection.js';
import { healthbenchGrader } from './grader.js';
import { conversationSchema, keySchema, rubricSchema, type HealthbenchKey } from './key.js';
import { poolPassages } from './medcorp.js';
import { UPSTREAM } from './upstream.js';

const EXAMPLE_FILE = /^(?:healthbench\/)?[^/]+\.jsonl$/;
const FULL_QUESTIONS = 150;

const rowSchema = z.object({
  prompt_id: z.string().min(1),
  prompt: conversationSchema.refine((turns) => turns.at(-1)?.role === 'user', 'it must end on a user turn.'),
  rubrics: rubricSchema,
  example_tags: z.array(z.string()).default([]),
});

function questionOf({
  prompt_id: id,
  prompt,
  rubrics,
  example_tags: tags,
}: z.infer<typeof rowSchema>): DatasetQuestion {
  const turns = prompt.map(({ role, content }) => (prompt.length === 1 ? content : `${role}: ${content}`));

  return {
    id,
    cls: tags.find((tag) => tag.startsWith('theme:'))?.slice('theme:'.length) ?? 'untagged',
    prompt: turns.join('\n\n'),
    corpus: 'medcorp',
    document: id,
    key: { conversation: prompt, rubric: rubrics, tags } satisfies HealthbenchKey,
    evidence: [],
    restricted: true,
  };
}

/**
 * The Hard and Consensus subsets repeat examples of the main file, and the first copy read is kept. Consensus has
 * shortened rubrics, so it is read last.
 */
async function readQuestions(files: DataFiles): Promise<DatasetQuestion[]> {
  const isConsensus = (path: string) => Number(path.includes('consensus'));
  const paths = await listRequired(files, EXAMPLE_FILE, 'hard_2025-05-08-21-00-10.jsonl');
  const questions = new Map<string, DatasetQuestion>();

  for (const path of paths.sort((a, b) => isConsensus(a) - isConsensus(b))) {
    // This file of upstream's holds physicians' verdicts on the judge, not examples.
    if (path.includes('meta_eval')) continue;

    for (const row of await readJsonLines(await files.get(path), rowSchema)) {
      if (!questions.has(row.prompt_id)) questions.set(row.prompt_id, questionOf(row));
    }
  }
  return [...questions.values()];
}

const lastTurnOf = ({ key }: DatasetQuestion) => keySchema.parse(key).conversation.at(-1)?.content ?? '';

export const healthbench: Dataset = {
  name: 'healthbench',
  grader: healthbenchGrader,
  notice:
    'HealthBench, by OpenAI (arXiv 2505.08775), is under the MIT licence, and its authors ask that examples be kept off the web. The MedCorp passages (arXiv 2402.13178) come from copyrighted works. No trace that uses either is filed here.',
  upstream: UPSTREAM,
  retrievalRefusal:
    'healthbench does not say which passages are relevant, so a search alone has no score. Use an agent that answers.',

  async read(context) {
    return {
      questions: await readQuestions(context.files),
      corpus: (_id, questions) => poolPassages(context, questions.map(lastTurnOf)),
    };
  },

  selectFull: (questions) => sample(questions, FULL_QUESTIONS),

  aggregate: {
    method: 'the mean, then clipped to between 0 and 1',
    of: (values) => Math.min(1, Math.max(0, meanValue(values))),
  },
};
