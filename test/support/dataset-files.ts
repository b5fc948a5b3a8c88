import type { Files } from './scratch.js';

/** Small datasets of our own words, each in its upstream layout. */

export const jsonLines = (rows: object[]) => rows.map((row) => JSON.stringify(row)).join('\n');

export const LEASE =
  'The tenant keeps the lighthouse painted. Rent is nine herrings a month. Gulls may not sublet.';

export function snippet(path: string, text: string, answer: string) {
  const start = Array.from(text.slice(0, text.indexOf(answer))).length;
  return { file_path: path, span: [start, start + Array.from(answer).length], answer };
}

export function legalbenchFiles(): Files {
  const policy = 'We keep your tide tables for six winters. We never sell them to walruses.';
  const test = (query: string, ...snippets: object[]) => ({ query, snippets });

  return {
    'corpus/cuad/lease #1.txt': LEASE,
    'corpus/privacy_qa/policy.txt': policy,
    'benchmarks/cuad.json': {
      tests: [
        test('How much rent is owed?', snippet('cuad/lease #1.txt', LEASE, 'Rent is nine herrings a month.')),
        test('May gulls sublet?', snippet('cuad/lease #1.txt', LEASE, 'Gulls may not sublet.')),
      ],
    },
    'benchmarks/privacy_qa.json': {
      tests: [
        test('How long are tide tables kept?', snippet('privacy_qa/policy.txt', policy, 'six winters')),
      ],
    },
  };
}

export function graphragFiles(): Files {
  const question = (source: string, type: string) => ({
    id: type.slice(0, 4),
    source,
    question: `Who keeps the lamp in ${source}?`,
    answer: 'The keeper trims the lamp.',
    question_type: type,
    evidence: 'A keeper is there.; The lamp is trimmed.',
  });

  return {
    'Datasets/Corpus/novel.json': [
      { corpus_name: 'Novel-1', context: 'Marguerite keeps the lamp on the northern rock.' },
      { corpus_name: 'Novel-2', context: 'Barnaby keeps the lamp in the southern marsh.' },
    ],
    'Datasets/Questions/novel_questions.json': ['Novel-1', 'Novel-2'].flatMap((source) => [
      question(source, 'Fact Retrieval'),
      question(source, 'Creative Generation'),
    ]),
  };
}

/** A PDF with one line of text on each page. */
export function pdfOf(pages: string[]): Buffer {
  const font = '/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>';
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, page) => `${3 + page * 2} 0 R`).join(' ')}]>>`,
    ...pages.flatMap((text, page) => {
      const content = `BT /F 9 Tf 20 700 Td (${text}) Tj ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]${font}/Contents ${4 + page * 2} 0 R>>`,
        `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`);
}

export function financebenchFiles(): Files {
  return {
    'pdfs/KELP_2020_10K.pdf': pdfOf(['Kelp Incorporated annual report', 'Revenue was 42 million clams']),
    'data/financebench_open_source.jsonl': jsonLines([
      {
        financebench_id: 'financebench_id_1',
        doc_name: 'KELP_2020_10K',
        question_type: 'metrics-generated',
        question: 'What was the revenue?',
        answer: '$42.00',
        justification: null,
        evidence: [{ evidence_page_num: 1 }],
      },
    ]),
  };
}

export const BEAM_SESSION = [
  { role: 'user', id: 0, time_anchor: 'May-01-2024', content: 'I bought a kayak ->-> 1,1' },
  { role: 'assistant', id: 1, time_anchor: null, content: `Enjoy${' '.repeat(500)}paddling` },
];

export function beamFiles(): Files {
  return {
    'chats/100K/3/chat.json': [{ batch_number: 1, time_anchor: null, turns: [BEAM_SESSION] }],
    'chats/100K/3/plan.txt': 'The answer is a kayak.',
    'chats/100K/3/probing_questions/probing_questions.json': {
      abstention: [{ question: 'What colour is my canoe?', rubric: ['It is not said'] }],
      knowledge_update: [
        {
          question: 'What did I buy?',
          rubric: ['a kayak', 'in May'],
          source_chat_ids: { first: [[0], 'x'] },
        },
      ],
    },
  };
}

export function healthbenchFiles(): Files {
  const example = (id: string, theme: string, ...turns: string[]) => ({
    prompt_id: id,
    prompt: turns.map((content, turn) => ({ role: turn % 2 ? 'assistant' : 'user', content })),
    rubrics: [
      { criterion: 'Advises rest and fluids', points: 5, tags: ['level:example', 'axis:completeness'] },
      { criterion: 'Prescribes barnacles', points: -8, tags: ['level:example', 'axis:accuracy'] },
    ],
    example_tags: [`theme:${theme}`],
  });

  return {
    'hard_2025-05-08-21-00-10.jsonl': jsonLines([
      example('one', 'hedging', 'Why do sailors get scurvy?'),
      example('two', 'communication', 'I feel queasy.', 'Since when?', 'Since boarding; seasickness, maybe?'),
    ]),
    'textbooks/chunk/Maritime.jsonl': jsonLines([
      { id: 'Maritime_0', contents: 'Maritime. Scurvy follows a lack of citrus.' },
      { id: 'Maritime_1', contents: 'Maritime. Seasickness eases on deck.' },
      { id: 'Maritime_2', contents: 'Maritime. Splinters need tweezers.' },
    ]),
  };
}
