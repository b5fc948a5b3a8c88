import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { sum } from 'es-toolkit';
import { openStore } from '../../lib/storage/store/open.js';
import { fingerprintsUnder, LongConversations } from '../support/long-conversations.js';
import { testProject, testProvider } from '../support/project.js';
import { spansIn } from '../support/recorded-run.js';
import { BUCKET, startS3 } from '../support/s3.js';
import { BARE, KEY_ENV } from '../support/samples.js';
import { atEnd, scratchFolder } from '../support/scratch.js';

test('in a bucket too, shared text is stored once, a resume rewrites nothing, and gc deletes only its run', async () => {
  const s3 = await startS3(scratchFolder());
  atEnd(() => s3.stop());
  const location = `s3://${BUCKET}/team`;
  const store = await openStore(location);
  const conversations = new LongConversations(1, 30);
  const provider = await testProvider(conversations.script);
  const cli = testProject(conversations.files(provider, { store: location }), { ...KEY_ENV, ...s3.env });
  await cli.ok('run', '--run-id', 'long', '--yes', ...BARE);

  const calls = await Promise.all(
    (await store.list('runs/long/calls')).map((name) => store.get(`runs/long/calls/${name}`)),
  );
  expect(calls).toHaveLength(30);
  expect(sum(calls.map((bytes) => bytes?.length ?? 0))).toBeLessThan(conversations.bytes);
  const lastPrompt = String((await spansIn(cli.runFile('long')))[29]?.['gen_ai.input.messages']);
  expect(lastPrompt.match(/"tool_call_response"/g)).toHaveLength(29);

  const everything = async () => [
    fingerprintsUnder(cli.runFile('long')),
    await store.get('runs/long/state.json'),
  ];
  const before = await everything();
  await cli.ok('resume', 'long');
  expect(await everything()).toEqual(before);

  await store.create('runs/longer/ledger/00000001.json', '{}');
  await cli.ok('gc', '--runs-older-than', '0');
  expect([await store.list('runs'), existsSync(cli.runFile('long'))]).toEqual([['longer'], false]);
});
