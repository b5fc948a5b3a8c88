import { expect, test } from '@jest/globals';
import { diskOf, fingerprintsUnder, LongConversations } from '../support/long-conversations.js';
import { testProject, testProvider } from '../support/project.js';
import { spansIn } from '../support/recorded-run.js';
import { BARE, KEY_ENV } from '../support/samples.js';

test('long conversations take disk in proportion, and a resume with nothing to do rewrites nothing', async () => {
  const conversations = new LongConversations(2, 64);
  const provider = await testProvider(conversations.script);
  const cli = testProject(conversations.files(provider), KEY_ENV);
  const run = ['run', '--run-id', 'long', '--yes', ...BARE];
  await cli.ok(...run);

  expect(conversations.bytes).toBeGreaterThan(600_000);
  expect(diskOf(cli.runFile('long')).store).toBeLessThan(3 * conversations.bytes);

  const prompts = (await spansIn(cli.runFile('long'))).map((span) => String(span['gen_ai.input.messages']));
  const results = prompts.map((prompt) => prompt.split('"tool_call_response"').length - 1);
  const turns = Array.from({ length: 64 }, (_, turn) => turn);
  expect(results).toEqual([...turns, ...turns, 0, 0]);

  const before = fingerprintsUnder(cli.runFile('long'));
  await cli.ok('resume', 'long');
  await cli.ok(...run);
  expect(fingerprintsUnder(cli.runFile('long'))).toEqual(before);
});
