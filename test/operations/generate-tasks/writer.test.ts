import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { GeneratedSet } from '../../../lib/operations/generate-tasks/generate-set.js';
import { readSpec } from '../../../lib/sources/tasks/spec.js';
import { testProject, testProvider } from '../../support/project.js';
import { KEY_ENV, PRICE, scriptedModel } from '../../support/samples.js';
import { commit } from '../../support/scratch.js';
import { operation } from '../../support/task-history.js';

const GOOD = { title: 'Add numbers', request: 'Give the sum of two numbers, and null for anything else.' };
const SOUND = { unstated: [], gives_fix_away: false };

async function generate(replies: object[], budget = '1') {
  const provider = await testProvider(({ index }) => JSON.stringify(replies[index]), { price: PRICE });
  const cli = testProject({ 'assay/config.json': scriptedModel(provider) }, KEY_ENV);
  commit(cli.root, operation('add'), 'Add sums');

  const { stdout, stderr } = await cli.ok(
    'generate',
    '--tasks',
    '1',
    '--model',
    'scripted',
    '--budget',
    budget,
    '--json',
  );
  const { folder, kept } = JSON.parse(stdout) as GeneratedSet;
  return { provider, stderr, spec: await readSpec(join(cli.root, folder, `${kept[0]?.id ?? ''}-spec.md`)) };
}

test('a draft that quotes the solution is written again, and the spec names the model', async () => {
  const leaking = { ...GOOD, request: 'End it with return Number(left + right).valueOf();' };
  const { spec, provider } = await generate([leaking, GOOD, SOUND]);

  expect(spec.fields.prompt_by).toBe('scripted');
  expect(spec.body).toMatch(/^# Task: Add numbers\n\nGive the sum[^]*The new file `lib\/add.js`/);
  expect(JSON.stringify(provider.requests[1]?.body)).toContain('It gave the fix away.');
});

test('a prompt that fails its review twice gives way to the derived one', async () => {
  const lacking = { ...SOUND, unstated: ['what a text gives'] };
  const { spec, provider } = await generate([GOOD, lacking, GOOD, lacking]);

  expect([spec.fields.prompt_by, spec.title, provider.requests.length]).toEqual([undefined, 'Add sums', 4]);
});

test('no call is made that could pass the cap', async () => {
  const { spec, provider, stderr } = await generate([GOOD, SOUND], '0.01');

  expect([spec.fields.prompt_by, provider.bill.calls]).toEqual([undefined, 0]);
  expect(stderr).toContain('The cap was reached');
});
