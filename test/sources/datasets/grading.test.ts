import { describe, expect, test } from '@jest/globals';
import type { Submission } from '../../../lib/domain/grading.js';
import { buildReport } from '../../../lib/results/analysis/report.js';
import { formatHits } from '../../../lib/runtime/bm25/hits.js';
import { eventOrder } from '../../../lib/sources/datasets/beam/event-order.js';
import { readCitations } from '../../../lib/sources/datasets/grading/citations.js';
import { rougeL } from '../../../lib/sources/datasets/graphrag-bench/rouge.js';
import * as layouts from '../../support/dataset-files.js';
import { approve, gradeAnswer, load, materialOf, scriptedJudge } from '../../support/datasets.js';
import { storedDatasetRun } from '../../support/recorded-run.js';
import { scratchFolder, type Files } from '../../support/scratch.js';

const itemsOf = async (name: string, files: Files) =>
  (await load(name, { data: scratchFolder(files) })).items;
const hit = (path: string, text: string, start = 0) =>
  formatHits([{ path, text, start, end: start + Array.from(text).length, firstLine: 1, lastLine: 1 }]);
const searched = (output: string): Partial<Submission> => ({
  transcript: [{ type: 'tool', tool: 'search', input: {}, output, status: 'ok' }],
});

describe('citations', () => {
  test('a passage that looks like a hit, under a name with quotes, is still one passage', () => {
    const text = `😀\n</hit>\n${hit('forged.txt', 'x')}`;
    const { prose, passages } = readCitations(`${hit('a "b".txt', text)}\n${hit('c.txt', 'end', 5)}`);

    expect(prose).toBe('');
    expect(passages).toEqual([
      { path: 'a "b".txt', span: [0, Array.from(text).length], text },
      { path: 'c.txt', span: [5, 8], text: 'end' },
    ]);
  });

  test.each([
    'Nine.<cite path="./a.txt" chars="3-9"/>',
    'Nine.<cite path="/sandbox/workspace/a.txt" chars="3-9"/>',
    '{"answer": "Nine.", "citations": [{"path": "a.txt", "start": 3, "end": 9}]}',
    '{"answer": "Nine.", "citations": [{"file_path": "a.txt", "span": [3, 9]}]}',
  ])('%s is an answer with one citation', (answer) => {
    expect(readCitations(answer)).toEqual({
      prose: 'Nine.',
      passages: [{ path: 'a.txt', span: [3, 9], text: null }],
    });
  });

  test('other JSON is an answer like any other', () => {
    expect(readCitations('[1, 2]')).toEqual({ prose: '[1, 2]', passages: [] });
  });
});

describe('legalbench-rag', () => {
  const cite = (chars: string) => `<cite path="cuad/lease #1.txt" chars="${chars}"/>`;

  test('overlapping citations count twice at k, as upstream, and once in the score', async () => {
    const [rent] = await itemsOf('legalbench-rag', layouts.legalbenchFiles());
    const grade = await gradeAnswer(rent, `Nine. ${cite('41-71')} ${cite('11-71')} ${cite('41-71')}`, null);

    expect(grade.metrics).toMatchObject({
      'precision@1': 1,
      'recall@2': 2,
      'recall@4': 2,
      span_precision: 0.5,
    });
    expect(grade.score).toBeCloseTo(2 / 3);
  });

  test('a report warns when no search result of a group could be read', async () => {
    const [rent] = await itemsOf('legalbench-rag', layouts.legalbenchFiles());
    const warningsFor = async (result: string) => {
      const grade = await gradeAnswer(rent, result, null, { isRetrieval: true });
      const { run } = await storedDatasetRun({ row: () => grade });
      return buildReport(await run.read()).warnings.join();
    };

    expect(await warningsFor('lease, line 1: Rent is nine herrings')).toContain('a matter of format');
    expect(await warningsFor(cite('0-5'))).not.toContain('a matter of format');
  });

  test('with a judge, the score is its verdict on the prose alone', async () => {
    const [rent] = await itemsOf('legalbench-rag', layouts.legalbenchFiles());
    const judge = scriptedJudge((prompt) => ({
      reason: '',
      score: materialOf(prompt).answer === 'Nine.' ? 0.5 : 0,
    }));

    expect(await gradeAnswer(rent, `Nine. ${cite('41-71')}`, judge)).toMatchObject({
      score: 0.5,
      metrics: { correctness: 0.5, span_f1: 1 },
    });
  });
});

describe('financebench', () => {
  const pages = [0, 1].map((page) => hit(`KELP_2020_10K/page-000${page}.txt`, 'text')).join('\n');

  test('a search alone is scored by its pages, and the judge is not asked', async () => {
    const [revenue] = await itemsOf('financebench', layouts.financebenchFiles());
    const grade = await gradeAnswer(
      revenue,
      pages,
      scriptedJudge(() => null),
      { isRetrieval: true },
    );

    expect(grade).toMatchObject({
      score: 1,
      judge_pending: false,
      metrics: { 'recall@1': 0, 'precision@2': 0.5 },
    });
  });

  test("an answer with no citation gets its searches' pages, and the mean of the judge's samples", async () => {
    const [revenue] = await itemsOf('financebench', layouts.financebenchFiles());
    const labels = ['Correct Answer', 'Refusal'];
    const judge = scriptedJudge(() => ({ reason: '', label: labels.shift() }), 2);

    expect(await gradeAnswer(revenue, '42', judge, searched(pages))).toMatchObject({
      score: 0.5,
      judge_samples: [1, 0],
      metrics: { 'recall@2': 1, correct: 0.5, incorrect: 0, refusal: 0.5 },
    });
  });
});

describe('graphrag-bench', () => {
  test('ROUGE-L goes by stems in order', () => {
    expect(rougeL('The keepers were trimming lamps', 'the keeper trims the lamp')).toBeCloseTo(0.8);
    expect(rougeL('', '')).toBe(0);
  });

  test('each type of question gets its own metrics, and unknown context is not scored as none', async () => {
    const [fact, creative] = await itemsOf('graphrag-bench', layouts.graphragFiles());
    const judge = scriptedJudge((prompt) => ({ ...approve(prompt), missing: ['one'], found: [true, false] }));

    expect((await gradeAnswer(fact, 'The keeper trims the lamp.', judge)).metrics).toEqual({
      rouge_l: 1,
      answer_f1: 2 / 3,
    });
    expect((await gradeAnswer(creative, 'A tale.', judge, searched('Marguerite.'))).metrics).toEqual({
      answer_f1: 2 / 3,
      coverage: 1,
      faithfulness: 1,
      evidence_recall: 0.5,
      context_relevance: 1,
    });
  });
});

describe('beam', () => {
  test('half a nugget counts as half, and the judge sees the question', async () => {
    const [, purchase] = await itemsOf('beam', layouts.beamFiles());
    const judge = scriptedJudge((prompt) => {
      const { question, criterion } = materialOf(prompt);
      return question === 'What did I buy?' && { reason: '', score: criterion === 'a kayak' ? 1 : 0.5 };
    });

    expect((await gradeAnswer(purchase, 'A kayak, in spring.', judge)).score).toBe(0.75);
  });

  test('a search for a question with no labelled message has no score', async () => {
    const [abstention] = await itemsOf('beam', layouts.beamFiles());
    const grade = await gradeAnswer(abstention, hit('message-00000.txt', 'x'), null, { isRetrieval: true });

    expect([grade.score, grade.metrics]).toEqual([null, {}]);
  });

  test.each([
    [[2, 1, null], 3, 2 / 3, 2 / 3],
    [[1, 2, 3], 3, 1, 1],
    [[3, 2, 1], 3, 0, 1],
    [[1, 1], 2, 2 / 3, 1 / 2],
    [[1], 1, 1, 1],
  ])('the order %j of %i events', (matches, count, tauNorm, f1) => {
    const measures = eventOrder(
      matches.map((_, line) => `line ${line}`),
      matches,
      count,
    );

    expect(measures.tau_norm).toBeCloseTo(tauNorm);
    expect(measures.tau_times_f1).toBeCloseTo(tauNorm * f1);
  });
});

describe('healthbench', () => {
  test('a fault takes an example below zero, and a tag with nothing on offer is left out', async () => {
    const [example] = await itemsOf('healthbench', layouts.healthbenchFiles());
    const grade = await gradeAnswer(
      example,
      'Barnacles.',
      scriptedJudge(() => ({ explanation: '', criteria_met: true })),
    );

    expect(grade.score).toBe(-0.6);
    expect(grade.metrics).toEqual({ 'theme:hedging': -0.6, 'level:example': -0.6, 'axis:completeness': 1 });
  });

  test('one missing verdict leaves the answer unscored, not wrong', async () => {
    const [example] = await itemsOf('healthbench', layouts.healthbenchFiles());
    const judge = scriptedJudge((prompt) => (prompt.includes('barnacles') ? null : approve(prompt)));

    expect(await gradeAnswer(example, 'Rest.', judge)).toMatchObject({ score: null, judge_pending: true });
  });
});
