import { copyFileSync, cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { packagePath } from '../../../lib/base/package-paths.js';
import { attemptSchema } from '../../../lib/domain/attempt.js';
import type { Api } from '../../../lib/domain/model.js';
import type { Exchange, ModelCall } from '../../../lib/domain/spending-account.js';
import { APIS, CODECS } from '../../../lib/runtime/models/apis/table.js';
import type { Message } from '../../../lib/runtime/models/conversation.js';
import { Budget } from '../../../lib/storage/runs/budget.js';
import { Leases } from '../../../lib/storage/runs/leases.js';
import { RunStore } from '../../../lib/storage/runs/run-store.js';
import { scratchFolder } from '../../support/scratch.js';
import { sourcePages } from '../../support/source-text.js';
import { runIn } from '../../support/stored-run.js';

const PAGES = sourcePages(64, 4000);
const SYSTEM = PAGES.slice(-4).join('');
const CALL: ModelCall = {
  model: 'm',
  api: 'anthropic',
  startedAt: 1,
  durationMs: 1,
  retry: 0,
  status: 200,
  error: null,
  modelServed: null,
  usage: { input: 1, cacheRead: 0, cacheWrite: 0, output: 1 },
  cost: 1,
  toolsOffered: [],
  toolsCalled: [],
  truncated: false,
};

const bytesIn = (folder: string) =>
  readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
const compressed = (texts: string[]) => gzipSync(texts.join('')).length;

/** A request that has read these pages. Its cache markers are at its end, and its system prompt opens with a new line. */
function requestAfter(api: Api, pages: string[], system = SYSTEM): string {
  const turns = pages.flatMap((text): Message[] => {
    const id = `call-${PAGES.indexOf(text)}`;
    return [
      { role: 'assistant', text: '', toolCalls: [{ id, name: 'Read', input: {} }] },
      { role: 'tool', callId: id, name: 'Read', text },
    ];
  });
  const messages: Message[] = [{ role: 'user', text: 'Why? 🌊' }, ...turns];
  const conversation = { model: 'm', system: `Turn ${pages.length}.\n${system}`, messages, cache: true };
  return JSON.stringify(CODECS[api].calling.writeRequest(conversation));
}

const growing = (api: Api, pages: string[], system?: string): Exchange[] =>
  pages.map((_, turn) => ({
    request: requestAfter(api, pages.slice(0, turn + 1), system),
    response: `${turn}`,
  }));

/** Stores each list of exchanges as the gateway does for one attempt. Call `n` has the number `2n`. */
async function stored(...attempts: Exchange[][]) {
  const run = runIn(scratchFolder());
  await run.ledger.setCap(1e9);

  for (const [index, exchanges] of attempts.entries()) {
    const account = new Budget(run, new Leases(run)).account({
      cell: `${index}`,
      attempt: 1,
      purpose: 'agent',
    });
    for (const exchange of exchanges) {
      await (await account.reserve(1, 'm', new AbortController().signal)).settle(CALL, exchange);
    }
  }
  return { run, folder: join(run.folder, 'calls') };
}

async function expectReadBack(run: RunStore, exchanges: Exchange[]): Promise<void> {
  const reader = run.callReader();
  const isSame = (found: Exchange | null, sent?: Exchange) =>
    found?.request === sent?.request && found?.response === sent?.response;

  for (const [index, sent] of exchanges.entries())
    expect(isSame(await reader.read(2 * index + 2), sent)).toBe(true);
  expect(isSame(await run.callReader().read(2 * exchanges.length), exchanges.at(-1))).toBe(true);
}

describe('shared text is stored once, and read back as it was sent', () => {
  const pages = PAGES.slice(0, 20);
  const others = PAGES.slice(20, 40);
  const subagent = growing('anthropic', others, 'You search.');
  const cases: [string, Exchange[], string[]][] = [
    ...APIS.map((api): [string, Exchange[], string[]] => [`over ${api}`, growing(api, pages), pages]),
    [
      "when a subagent's calls come between",
      growing('anthropic', pages).flatMap((exchange, turn) => [exchange, subagent[turn] ?? exchange]),
      [...pages, ...others],
    ],
    [
      'when the history is compacted at every turn',
      pages.map((_, turn) => ({
        request: requestAfter('openai-chat', pages.slice(Math.max(0, turn - 8), turn + 1)),
        response: '',
      })),
      pages,
    ],
    [
      'when the whole history is one string',
      pages.map((_, turn) => ({
        request: JSON.stringify({ input: SYSTEM + pages.slice(0, turn + 1).join('') }),
        response: '',
      })),
      pages,
    ],
    [
      'when each response repeats the instructions',
      growing('openai-responses', pages).map(({ request }) => ({
        request,
        response: JSON.stringify([SYSTEM, 1, SYSTEM]),
      })),
      pages,
    ],
  ];

  test.each(cases)('%s', async (_name, exchanges, read) => {
    const { run, folder } = await stored(exchanges);

    // Each page is compressed alone, and each call has its own details.
    const once = [SYSTEM, ...read].reduce((sum, text) => sum + compressed([text]), 0);
    expect(bytesIn(folder)).toBeLessThan(once + 1200 * exchanges.length);
    await expectReadBack(run, exchanges);
  });

  test('when cells open with the same system prompt', async () => {
    const cells = pages.map((page) => growing('anthropic', [page.slice(0, 50)]));
    const { run, folder } = await stored(...cells);

    expect(bytesIn(folder)).toBeLessThan(compressed([SYSTEM]) + 1000 * cells.length);
    await expectReadBack(run, cells.flat());
  });

  test('whatever the edits, and though a cut falls inside a character', async () => {
    const block = fc.oneof(
      fc.constantFrom(
        ...PAGES.slice(0, 3),
        '🌊'.repeat(300),
        '🌋'.repeat(2100),
        'a'.repeat(9000),
        '\ud83c',
        '\udf0a',
      ),
      fc.string({ unit: 'binary' }),
    );
    const text = fc.array(block, { maxLength: 6 }).map((blocks) => blocks.join(''));
    const conversation = fc.array(fc.record({ request: text, response: text }), {
      minLength: 1,
      maxLength: 6,
    });

    const isReadBack = async (exchanges: Exchange[]) =>
      expectReadBack((await stored(exchanges)).run, exchanges);
    await fc.assert(fc.asyncProperty(conversation, isReadBack), { numRuns: 25 });
  });
});

test('a call whose write failed, or was still under way, costs no later call its text', async () => {
  const { store, stateDir } = runIn(scratchFolder()).storage;
  const create: typeof store.create = (key, data) => {
    if (key.endsWith('/2.json.gz')) return Promise.reject(new Error('The disk is full.'));
    return key.endsWith('/3.json.gz') ? new Promise(() => undefined) : store.create(key, data);
  };
  const run = new RunStore({ store: { ...store, create }, stateDir }, 'sample');
  const writer = run.callWriter();
  const exchange = (turns: number) => ({
    request: requestAfter('gemini', PAGES.slice(0, turns)),
    response: '',
  });

  await writer.save(1, CALL, exchange(1));
  await expect(writer.save(2, CALL, exchange(2))).rejects.toThrow('full');
  void writer.save(3, CALL, exchange(3));
  await writer.save(4, CALL, exchange(4));

  expect(await run.callReader().read(3)).toBeNull();
  expect(await run.callReader().read(4)).toMatchObject({ ...CALL, ...exchange(4) });
});

test.each<[string, (file: string) => void, RegExp]>([
  ['removed', (file) => rmSync(file), /4\.json\.gz.*is missing, and call 6 shares its text/],
  ['cut short', (file) => writeFileSync(file, readFileSync(file).subarray(0, 99)), /4\.json\.gz.*unreadable/],
  ['overwritten by a later one', (file) => copyFileSync(join(file, '../6.json.gz'), file), /has changed/],
  ['overwritten by an earlier one', (file) => copyFileSync(join(file, '../2.json.gz'), file), /has changed/],
  ['from a newer Assay', (file) => writeFileSync(file, gzipSync('{"schema_version":3}')), /Upgrade Assay/],
])('a call that shares text with one that is %s is refused, not guessed', async (_name, damage, message) => {
  const { run, folder } = await stored(growing('anthropic', PAGES.slice(0, 3)));
  damage(join(folder, '4.json.gz'));

  await expect(run.callReader().read(6)).rejects.toThrow(message);
});

test('a call that release 0.1.0 stored opens whole', async () => {
  const run = runIn(scratchFolder());
  cpSync(packagePath('test', 'fixtures', 'releases', '0.1.0', 'run'), run.folder, { recursive: true });

  const file = gunzipSync(readFileSync(join(run.folder, 'calls', '2.json.gz')));
  expect(await run.callReader().read(2)).toEqual(JSON.parse(file.toString()));
});

test('a long transcript and patch are compressed, and stored once for attempts that have the same', async () => {
  const run = runIn(scratchFolder());
  const transcript = PAGES.map((output) => ({ type: 'tool', tool: 'Read', input: {}, output, status: 'ok' }));
  const patch = Buffer.from(SYSTEM).toString('base64');
  const attemptNumbered = (attempt: number) =>
    attemptSchema.parse({ schema_version: 1, attempt, outcome: 'ok', transcript, patch });

  for (const number of [1, 2]) expect(await run.endAttempt('c', attemptNumbered(number))).toBe(true);
  expect(await run.endAttempt('c', attemptNumbered(2))).toBe(false);

  const folder = join(run.folder, 'cells', 'c');
  expect(await run.attempt('c', 2)).toEqual(attemptNumbered(2));
  expect(bytesIn(folder)).toBeLessThan(PAGES.join('').length / 2);

  rmSync(join(folder, readdirSync(folder).find((name) => name.startsWith('work-')) ?? ''));
  await expect(run.attempt('c', 1)).rejects.toThrow('transcript and patch are missing');
});
