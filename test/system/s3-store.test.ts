import { request as httpRequest, type IncomingMessage } from 'node:http';
import { afterEach, beforeAll, expect, test } from '@jest/globals';
import { Ledger } from '../../lib/storage/runs/ledger.js';
import { openStore } from '../../lib/storage/store/open.js';
import { listen } from '../runtime/gateway/rig.js';
import { BUCKET, startS3, type S3Server } from '../support/s3.js';
import { atEnd, scratchFolder } from '../support/scratch.js';

type Mishap = 'lose the answer' | 'conflict' | 'overwrite' | 'unsupported' | undefined;

let s3: S3Server;

beforeAll(async () => {
  s3 = await startS3(scratchFolder());
  atEnd(() => s3.stop());
});
afterEach(() => {
  Object.assign(process.env, s3.env);
});

const open = (prefix: string) => openStore(`s3://${BUCKET}/${prefix}`);
const times = <T>(count: number, work: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, index) => work(index)));

/** A store behind a relay that makes some writes go wrong. */
async function openUnreliable(prefix: string, mishapFor: (request: IncomingMessage) => Mishap) {
  const { url } = await listen((request, response) => {
    const mishap = request.method === 'PUT' ? mishapFor(request) : undefined;
    const status =
      mishap && { conflict: 409, unsupported: 501, overwrite: 200, 'lose the answer': 0 }[mishap];
    if (status) return void request.resume().on('end', () => response.writeHead(status).end());

    const { method, url: path, headers } = request;
    const passed = httpRequest({ host: '127.0.0.1', port: s3.port, method, path, headers }, (answer) => {
      if (mishap) response.destroy();
      else answer.pipe(response.writeHead(answer.statusCode ?? 0, answer.headers));
    });
    request.pipe(passed).on('error', () => response.destroy());
  });

  process.env.AWS_ENDPOINT_URL = url;
  return open(prefix);
}

test('objects are read back as written, under keys that need escaping', async () => {
  const store = await open('plain/');
  const cell = 'L1~grep~api~org%2Fmodel%3A7b~1';
  const bytes = Buffer.from([0, 255, 10]);

  expect([
    await store.create(`cells/${cell}/a`, bytes),
    await store.create(`cells/${cell}/a`, 'later'),
  ]).toEqual([true, false]);
  await store.put('cells/lease', 'old');
  await store.put('cells/lease', '');

  expect(await store.get(`cells/${cell}/a`)).toEqual(bytes);
  expect(await store.get('cells/lease')).toEqual(Buffer.alloc(0));
  expect(await store.get('cells/absent')).toBeNull();
  expect((await store.list('cells')).sort()).toEqual([cell, 'lease']);
  expect(await (await open('plain-too')).list('cells')).toEqual([]);
});

test('racing ledgers never reserve past the cap', async () => {
  const ledgers = await times(4, async () => new Ledger(await open('race'), 'ledger'));
  const claim = { cell: 'c', attempt: 1, purpose: 'agent' as const, model: 'm', holder: 'h' };
  await ledgers[0]?.setCap(25);

  const granted = await Promise.all(ledgers.map((ledger) => times(10, () => ledger.reserve(1, claim))));
  const numbers = granted.flat().filter((number) => number !== null);
  expect([numbers.length, new Set(numbers).size]).toEqual([25, 25]);
});

test.each<Mishap>(['lose the answer', 'conflict'])(
  'a create knows whether it won, after: %s',
  async (mishap) => {
    const seen = new Set<string | undefined>();
    const direct = await open(`retry ${String(mishap)}`);
    const store = await openUnreliable(`retry ${String(mishap)}`, ({ url }) => {
      const isFirst = !seen.has(url);
      seen.add(url);
      return isFirst ? mishap : undefined;
    });
    await direct.create('taken', 'same');

    expect([await store.create('free', 'same'), await store.create('taken', 'same')]).toEqual([true, false]);
    expect(String(await direct.get('free'))).toBe('same');
  },
);

test.each<Mishap>(['overwrite', 'unsupported'])(
  'a store whose conditional writes are "%s" is refused',
  async (mishap) => {
    const store = await openUnreliable('unsafe', () => mishap);

    await expect(store.create('run.json', '{}')).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining('does not honour conditional writes'),
    });
  },
);

test('a missing bucket or a wrong secret is an error with its fix, never an empty store', async () => {
  await expect((await openStore('s3://absent/x')).get('a')).rejects.toThrow(
    /s3:\/\/absent\/x at http.*Create the bucket/,
  );

  process.env.AWS_SECRET_ACCESS_KEY = 'mistyped';
  await expect((await open('x')).list('runs')).rejects.toThrow('Correct AWS_SECRET_ACCESS_KEY');
});

test.each(['s3://', 's3:///prefix', 'gs://bucket'])('%s is refused with the right form', async (location) => {
  await expect(openStore(location)).rejects.toThrow('s3://bucket/prefix');
});

test('a store that is down gives its address and the cause, and works once it is back', async () => {
  const store = await open('outage');

  await s3.stop();
  await expect(store.create('a', '1')).rejects.toMatchObject({
    name: 'StoreError',
    message: expect.stringMatching(`at http://127.0.0.1:${s3.port}: .*ECONNREFUSED`),
  });

  await s3.start();
  expect(await store.create('a', '1')).toBe(true);
});
