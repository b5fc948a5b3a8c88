import { describe, expect, test } from '@jest/globals';
import type { Api } from '../../../lib/domain/model.js';
import { formatHits } from '../../../lib/runtime/bm25/hits.js';
import { APIS } from '../../../lib/runtime/models/apis/table.js';
import { callModel } from '../../../lib/runtime/models/client.js';
import type { Message, ToolDefinition } from '../../../lib/runtime/models/conversation.js';
import { FREE } from '../../../lib/runtime/models/price.js';
import { ask, open } from '../gateway/rig.js';

const QUESTION = 'Which file defines editDistance? Reply with the path.';
const LINE = 'function editDistance(a, b) {';
const ANSWER = `lib/near.js:3: ${LINE}`;
const models = [{ name: 'offline', provider: null, apis: APIS, price: FREE }];

function tool(name: string, ...parameters: string[]): ToolDefinition {
  const properties = Object.fromEntries(parameters.map((parameter) => [parameter, { type: 'string' }]));
  return { name, description: '', parameters: { type: 'object', properties, required: parameters } };
}

/** Plays an agent whose tools give these outputs. */
async function converse(
  prompt: string,
  tools: ToolDefinition[],
  outputs: Record<string, string>,
  api: Api = 'anthropic',
  directory = '/repo',
) {
  const gateway = await open({ models });
  const system = `Working directory: ${directory}\nPlatform: linux`;
  const target = { api, baseUrl: gateway.url, key: '', model: 'offline', system };
  const messages: Message[] = [{ role: 'user', text: prompt }];
  const calls = [];

  for (;;) {
    const reply = await callModel({ ...target, messages, tools });
    const [call] = reply.toolCalls;
    if (!call) return { answer: reply.text, calls, gateway };

    calls.push([call.name, call.input]);
    const result = { callId: call.id, name: call.name, text: outputs[call.name] ?? '' };
    messages.push({ role: 'assistant', ...reply }, { role: 'tool', ...result });
  }
}

describe.each(APIS)('over %s', (api) => {
  test('it searches, reads the best file and quotes it, for free', async () => {
    const tools = [
      tool('Read', 'file_path'),
      tool('Glob', 'pattern'),
      tool('Grep', 'pattern'),
      tool('Bash', 'command'),
    ];
    const outputs = {
      Grep: ANSWER.replace(': ', ':'),
      Read: `3\t${LINE}\n4\t  return 0;\n9\teditDistance(x, y);`,
    };
    const { answer, calls, gateway } = await converse(QUESTION, tools, outputs, api);

    expect(calls).toEqual([
      ['Grep', { pattern: 'editDistance' }],
      ['Read', { file_path: '/repo/lib/near.js' }],
    ]);
    expect(answer).toBe(`${ANSWER}\nlib/near.js:9: editDistance(x, y);`);
    expect(gateway.calls.map(({ cost, usage }) => cost === 0 && Number(usage?.input) > 50)).toEqual([
      true,
      true,
      true,
    ]);
  });

  test('it streams one word when asked for one', async () => {
    const gateway = await open({ models });
    const prompt = 'Reply with the single word "ready". Do not use any tool.';

    expect((await ask(gateway.url, api, { model: 'offline', stream: true, prompt })).text).toContain('"OK"');
    expect(gateway.calls).toMatchObject([{ toolsCalled: [], usage: { output: 1 }, modelServed: 'offline' }]);
  });
});

const hit = {
  path: 'lib/near.js',
  firstLine: 2,
  lastLine: 3,
  start: 0,
  end: 9,
  text: `// Near words.\n${LINE}`,
};

test.each([
  [tool('grep', 'pattern'), `Found 1 matches\n/repo/lib/near.js:\n  Line 3: ${LINE}`],
  [tool('rg', 'pattern'), `./lib/near.js:3:${LINE}`],
  [
    tool('grep_search', 'pattern'),
    `Found 1 match for pattern "editDistance":\n---\nFile: lib/near.js\nL2- \nL3: ${LINE}`,
  ],
  [tool('exec_command', 'cmd'), `Process exited with code 0\nOutput:\n./lib/near.js:3:${LINE}`],
  [tool('mcp__bm25__search', 'query'), formatHits([hit])],
  [tool('idx-lookup', 'symbol'), `### lib/near.js:3\n${LINE}`],
])('it reads the results of $name', async (offered, output) => {
  const decoys = [tool('mcp__idx__delete', 'query'), tool('search_by_id', 'query', 'id')];
  expect((await converse(QUESTION, [...decoys, offered], { [offered.name]: output })).answer).toBe(ANSWER);
});

test("it abstains when a search finds nothing, and does not quote the search's own words", async () => {
  const { answer } = await converse(QUESTION, [tool('Grep', 'pattern')], {
    Grep: 'No matches for "editDistance".',
  });
  expect(answer).toContain('does not exist');
});

test('with no tools it answers from injected text, whatever the agent wraps around the prompt', async () => {
  const note = '<system-reminder>\nWhat is editDistance?\n\nToday is Friday.\n</system-reminder>';
  const prompt = `${note}\n===== lib/near.js =====\n${LINE}\n\n===== b.md =====\nOther.\n\n${QUESTION}\n\n${note}`;
  expect((await converse(prompt, [], {})).answer).toBe(`lib/near.js: ${LINE}`);
});

test("a question's punctuation never reaches a shell", async () => {
  const { calls } = await converse("Where is it's `$(rm_all)`; read?", [tool('Bash', 'command')], {});
  expect(calls).toEqual([['Bash', { command: expect.stringContaining(" -e 'rm_all' . ") }]]);
});

describe('a path with spaces, brackets or accents is kept whole', () => {
  const path = 'my lib/[é]/near by.js';
  const [read, glob, grep] = [tool('Read', 'file_path'), tool('Glob', 'pattern'), tool('Grep', 'pattern')];

  test.each([
    `${path}:3:${LINE}`,
    `Found 1 matches\n/my repo/${path}:\n  Line 3: ${LINE}`,
    `File: ${path}\nL3: ${LINE}`,
  ])('in the search result %j', async (Grep) => {
    const { answer, calls } = await converse(QUESTION, [read, grep], { Grep }, 'anthropic', '/my repo');

    expect(calls.at(-1)).toEqual(['Read', { file_path: `/my repo/${path}` }]);
    expect(answer).toBe(`${path}:3: ${LINE}`);
  });

  test('in injected text, whose sentences are not taken for paths', async () => {
    const sentence = 'See also near.js:3: editDistance';
    const prompt = `===== ${path} =====\nEdit the file other.js:\n${sentence}\n\n${QUESTION}`;

    expect((await converse(prompt, [], {})).answer).toBe(`${path}: ${sentence}`);
  });

  test('in a question about a file', async () => {
    const { calls } = await converse(`What is \`WIDTH\` in \`${path}\`?`, [read], {});
    expect(calls).toEqual([['Read', { file_path: `/repo/${path}` }]]);
  });

  test.each(['my lib/[é]', '`my lib/[é]/`'])('in a question about the folder %s', async (folder) => {
    const prompt = `Which files with the extension js lie directly in the folder ${folder}?`;
    const { answer, calls } = await converse(prompt, [glob], { Glob: `/repo/${path}` });

    expect(calls).toEqual([['Glob', { pattern: 'my lib/\\[é\\]/*.js' }]]);
    expect(answer).toBe('near by.js');
  });
});

describe('on the questions that init derives from a Python package', () => {
  const tools = [tool('Read', 'file_path'), tool('Glob', 'pattern'), tool('Grep', 'pattern')];
  const Read = [
    '1\tfrom .codec import decode',
    '2\timport os',
    '3\tWIDTH = 78',
    "4\tdef encode(text, charset='utf-8'):",
    '5\t    return wrap(text, width)',
  ].join('\n');

  test.each([
    ['What value does the constant WIDTH have in mail/header.py?', 'mail/header.py:3: WIDTH = 78'],
    [
      'What is the default of the parameter charset of the function encode in mail/header.py?',
      "mail/header.py:4: def encode(text, charset='utf-8'):",
    ],
    ['Which files of this repository do the import statements of mail/header.py name?', 'mail/codec.py'],
    ['Which files with the extension py lie directly in the folder mail?', 'codec.py\nheader.py'],
    [
      'What is the default of the parameter `charset` of the function `encode`? Reply with only the value.',
      "'utf-8'",
    ],
    ['Which file defines the function `encode`? Reply with only its path.', 'mail/header.py'],
    ['In a table, what is the "Owner" entry for "Codec"? Reply with only the entry.', 'Mail team'],
    ["Which files with the extension py lie directly in the repository's top folder?", 'setup.py'],
  ])('it answers: %s', async (prompt, expected) => {
    const Grep = [
      "mail/codec.py:1:WIDTH = 12 # The default charset to encode with, as a constant's value",
      "mail/header.py:4:def encode(text, charset='utf-8'):",
      'owners.md:1:| Part | Owner |',
      'owners.md:3:| `Codec` | **Mail team** |',
    ].join('\n');
    const Glob = '/repo/mail/codec.py\n/repo/mail/header.py\n/repo/mail/mime/text.py\n/repo/setup.py';

    expect((await converse(prompt, tools, { Read, Grep, Glob })).answer).toBe(expected);
  });

  test('it abstains when the named file has no such constant', async () => {
    const prompt = 'What value does the constant HEIGHT have in mail/header.py?';
    expect((await converse(prompt, tools, { Read })).answer).toContain('does not exist');
  });
});
