import { describe, expect, test } from '@jest/globals';
import { markQuestion } from '../../../lib/sources/questions/grader.js';

type Outcome = 'right' | 'wrong' | 'marked';
type Case = [prompt: string, key: string, answers: Partial<Record<Outcome, string[]>>];

function outcomeOf(prompt: string, gt: string, answer: string): Outcome {
  const mark = markQuestion({ id: 'Q', cls: 'general', prompt, grader: { type: 'value', gt } }, answer);
  if (mark?.review) return 'marked';
  return mark?.passed ? 'right' : 'wrong';
}

const CASES: Record<string, Case[]> = {
  'a yes or a no': [
    [
      'Is the Session class thread-safe?',
      'No',
      {
        right: ['It is not thread-safe.', 'Based on `sessions.py`, **no** — it has no lock.'],
        marked: ['Not officially.'],
      },
    ],
    [
      'Does requests set a timeout by default?',
      'No',
      {
        right: [
          'No',
          '**No.** You must pass `timeout=`.',
          'Nope',
          'False',
          'Nein.',
          '不会。',
          'Нет, не задаёт.',
          "It doesn't.",
          'Requests does not set a timeout by default.',
          'No timeout is set by default.',
          'Requests does not set a timeout by default, but you can pass one.',
          'I read `adapters.py`.\n\nAnswer: no',
          'Yes. Wait, no.',
          '## Answer\n\nNo — it waits for ever.',
        ],
        wrong: [
          'Yes. No configuration is needed.',
          'I have no idea.',
          'No idea, sorry.',
          'Requests sets a timeout by default.',
          '',
        ],
        marked: [
          'Requests applies a 60 second timeout when no value is given.',
          'Yes, requests does not set a timeout by default.',
          'I could not find a timeout.',
          'Requests can set a timeout.',
        ],
      },
    ],
    [
      'Does requests verify TLS certificates by default?',
      'Yes',
      {
        right: [
          'It does.',
          'True',
          'Yes it does',
          'By default, requests verifies TLS certificates.',
          'Sí, por defecto.',
          'はい、検証します。',
          'Oui.',
          'Yes, unless you pass `verify=False`.',
        ],
        wrong: ['No.', 'It does not verify TLS certificates.', 'いいえ。'],
        marked: [
          'Yes and no: it depends on the adapter.',
          'Requests skips verifying TLS certificates.',
          'Requests verifies TLS certificates, but not by default.',
        ],
      },
    ],
    ['Does the parser call the lexer?', 'TRUE', { right: ['Yes.'], marked: ['The lexer calls the parser.'] }],
    [
      'Can it use a proxy?',
      'Yes, through adapters',
      { right: ['Yes, with an adapter, through `mount`.'], wrong: ['No.'], marked: ['Yes.'] },
    ],
    ['What is the default of `verify`?', 'True', { right: ['It is `True`.'], wrong: ['Yes', '`False`'] }],
  ],
  'a version': [
    ['What is the oldest supported interpreter?', '3.10', { right: ['Python 3.10'], wrong: ['3.1'] }],
    [
      'What is the minimum Python version?',
      '3.10',
      {
        right: [
          'Python 3.10',
          'version 3.10',
          'v3.10',
          '3.10.0',
          '`>=3.10`',
          '3.10 or later',
          'python3.10',
          'Python 3.10+ (setup.py:12). 3.9 was dropped.',
        ],
        wrong: ['3.1', '3.100', 'Python 3.9 (3.10 is recommended)', '3.9 or 3.10', '3.10rc1'],
        marked: ['3.10.4', 'Newer than 3.10'],
      },
    ],
    [
      'What is the oldest version of urllib3 that works?',
      '1.26',
      { right: ['It needs urllib3 version 1.26.'] },
    ],
    [
      'Which urllib3 does it need?',
      '1.26',
      { right: ['It needs urllib3 version 1.26.'], wrong: ['Version 1.25'] },
    ],
    ['Which HTTP version does it speak?', '1.1', { right: ['HTTP/1.1'], wrong: ['HTTP/2'] }],
    ['Which Node does CI use?', '20', { right: ['v20', 'Node 20.x'], wrong: ['v22'] }],
    ['What is the backoff factor?', '0.50', { right: ['0.5'] }],
  ],
  'a list': [
    [
      'Which codes redirect?',
      '301,302,303',
      { right: ['303, 302 and 301', '301,302,303'], wrong: ['301,302'], marked: ['301 to 303'] },
    ],
    ...['301, 302, 303, 307, 308', '301; 302; 303; 307; 308'].map((key): Case => [
      'Which status codes are redirects?',
      key,
      {
        right: ['301, 302, 303, 307 and 308', 'They are 308, 307, 303, 302, and 301.'],
        wrong: ['301, 302, 303, 307, 308, 304', '301; 302; 303; 307; 308; 304', '301 and 302'],
      },
    ]),
    [
      'Which kinds of authentication are built in?',
      'Basic and Digest',
      { right: ['Digest and Basic'], wrong: ['Basic', 'Basic, Digest and OAuth'] },
    ],
    ['In what order do the hooks run?', 'before, send, after', { marked: ['send, before, after'] }],
    [
      'What is the Accept-Encoding header?',
      '"gzip, deflate"',
      { right: ['gzip, deflate'], wrong: ['deflate, gzip'] },
    ],
  ],
  'an amount': [
    [
      'How many redirects does it follow by default?',
      '30',
      {
        right: [
          'It will not follow more than 30 redirects.',
          'No more than 30.',
          'Up to 30.',
          'It raises an error after more than 30 redirects.',
          '30. More than 30 raises an error.',
        ],
        wrong: ['More than 30.', 'Fewer than 30'],
        marked: [
          'There is no limit by default. You can set one, e.g. `session.max_redirects = 30`.',
          'It follows more than 30 redirects.',
        ],
      },
    ],
    [
      'What coverage is required?',
      '80%',
      { right: ['80 percent', 'At least 80%'], wrong: ['Below 80%'], marked: ['80 lines'] },
    ],
    ['How large is a chunk?', '10 KB', { right: ['10 kilobytes'], wrong: ['10 kilobits'] }],
    [
      'How long does a token last?',
      '1 hour',
      { right: ['An hour.', 'It lasts for an hour.'], wrong: ['Half an hour.', 'A day.'] },
    ],
    [
      'What does the plan cost?',
      '$1,200',
      { right: ['$1200', '1,200 USD', '$1,200.00'], wrong: ['€1,200', '$120'] },
    ],
    ['How many retries are made?', '3 retries', { right: ['3', 'Three.'], wrong: ['4 retries'] }],
    [
      'How many times is a failed request retried?',
      '0',
      { right: ['Zero.'], wrong: ['3 times', "I don't know."], marked: ['It is not retried.'] },
    ],
  ],
  'a date': [
    [
      'When was 2.32.0 released?',
      '2024-05-20',
      {
        right: [
          'May 20, 2024',
          '2024/05/20',
          'On the 20th of May 2024.',
          '20.05.2024',
          '5/20/2024',
          '20 de mayo de 2024',
          '2024年5月20日',
          '2024-05-20T10:00:00Z',
        ],
        wrong: ['May 21, 2024', 'May 20, 2023', 'It was 2024-05-21, not 2024-05-20.'],
        marked: ['May 20'],
      },
    ],
    ['When was it released?', 'June 5, 2024', { right: ['2024-06-05'], marked: ['05/06/2024'] }],
  ],
  'a word for nothing': [
    [
      'Which Redis database does it use?',
      'N/A',
      { right: ['N/A', 'It does not use Redis.'], wrong: ['Database 3.'], marked: ["I don't know."] },
    ],
    [
      'Where is the Redis adapter?',
      'Does not exist',
      { right: ["It doesn't exist."], wrong: ['In `src/redis.py`.'] },
    ],
    [
      'What is the default timeout?',
      'None',
      {
        right: ['No timeout is set by default.', '`None`', 'The default is None, so it waits for ever.'],
        wrong: ['30 seconds', 'It is 30, not `None`.'],
        marked: ['None of the files I read mention it.', 'null', 'It waits for ever.'],
      },
    ],
  ],
  'a short phrase': [
    [
      'How are retries spaced?',
      'exponential backoff',
      { wrong: ["I don't know."], marked: ['The delay doubles.'] },
    ],
    [
      'What is the licence?',
      'Apache 2.0',
      { right: ['Apache-2.0'], wrong: ['MIT', 'Apache 1.1'], marked: ['Apache License, Version 2.0'] },
    ],
    [
      'What happens to the Authorization header on a redirect?',
      'It is removed',
      { right: ['It is removed.'], marked: ['The header is removed.', 'Requests strips it.'] },
    ],
  ],
};

describe.each(Object.entries(CASES))('a key that is %s', (_shape, cases) => {
  const rows = cases.flatMap(([prompt, key, answers]) =>
    Object.entries(answers).flatMap(([outcome, texts]) =>
      texts.map((answer) => ({ prompt, key, answer, outcome })),
    ),
  );

  test.each(rows)('$key: $answer is $outcome', ({ prompt, key, answer, outcome }) => {
    expect(outcomeOf(prompt, key, answer)).toBe(outcome);
  });
});
