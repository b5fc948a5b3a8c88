import * as z from 'zod';
import { InputError } from '../../../base/input-error.js';
import { groupBy } from '../../../base/lists.js';
import { displayPath } from '../../../base/text-file.js';
import type { Corpus, Dataset, DatasetQuestion, ReadContext } from '../dataset.js';
import { nameSchema, readJsonLines } from '../files/read.js';
import { financebenchGrader } from './grader.js';
import type { FinancebenchKey } from './key.js';
import { pagesOf } from './pdf.js';
import { FILINGS, pdfPath, QUESTIONS_FILE, UPSTREAM } from './upstream.js';

const rowSchema = z.object({
  financebench_id: z.union([z.string(), z.number()]).transform(String),
  doc_name: nameSchema,
  question_type: z.string(),
  question: z.string().min(1),
  answer: z.union([z.string(), z.number()]).transform(String),
  justification: z.string().nullish(),
  evidence: z.array(z.object({ evidence_page_num: z.number().int().nonnegative() })),
});

/** Pages count from 0, as upstream's labels do. */
const pagePath = (filing: string, page: number) => `${filing}/page-${String(page).padStart(4, '0')}.txt`;

function questionOf(row: z.infer<typeof rowSchema>): DatasetQuestion {
  return {
    id: row.financebench_id,
    cls: row.question_type,
    prompt: row.question,
    corpus: 'filings',
    document: row.doc_name,
    key: { answer: row.answer, justification: row.justification ?? null } satisfies FinancebenchKey,
    evidence: [...new Set(row.evidence.map((entry) => pagePath(row.doc_name, entry.evidence_page_num)))],
    restricted: false,
  };
}

async function readCorpus(context: ReadContext, questions: readonly DatasetQuestion[]): Promise<Corpus> {
  const corpus: Corpus = new Map();

  for (const [filing, asked] of groupBy(questions, ({ document }) => document)) {
    const file = await context.files.get(pdfPath(filing));
    const pages = await pagesOf(file, context);
    pages.forEach((text, page) => corpus.set(pagePath(filing, page), text));

    const stray = asked.find(({ evidence }) => evidence.some((path) => !corpus.has(path)));
    if (!stray) continue;
    throw new InputError(
      `question ${stray.id} has evidence beyond this PDF's ${pages.length} pages. Replace it with upstream's copy.`,
      { file: displayPath(file) },
    );
  }
  return corpus;
}

export const financebench: Dataset = {
  name: 'financebench',
  grader: financebenchGrader,
  notice:
    'FinanceBench, by Patronus AI (arXiv 2311.11944). Its questions and answers are under CC BY-NC 4.0, so they and the traces that hold them are for non-commercial use only. The filings belong to their issuers.',
  upstream: [UPSTREAM],

  async read(context) {
    const rows = await readJsonLines(await context.files.get(QUESTIONS_FILE), rowSchema);
    return { questions: rows.map(questionOf), corpus: (_id, questions) => readCorpus(context, questions) };
  },

  selectFull: (questions) => questions.filter(({ document }) => Object.hasOwn(FILINGS, document)),
};
