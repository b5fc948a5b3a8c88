import { expect, test } from '@jest/globals';
import { packagePath } from '../../lib/base/package-paths.js';
import { testProject } from '../support/project.js';
import { BARE } from '../support/samples.js';
import { atEnd } from '../support/scratch.js';
import type { ModelName } from './places.js';
import { countsOf, KEY, PRICE, teamsProject } from './project.js';
import { startLlama } from './servers.js';

const SLOW_MS = 900_000;

async function projectOn(model: ModelName, config: object, ...flags: string[]) {
  const llama = await startLlama(model, KEY, ...flags);
  atEnd(() => llama.stop());

  const providers = { local: { kind: 'llama.cpp', baseUrl: `${llama.url}/v1` } };
  const files = teamsProject({ providers, models: { [model]: { price: PRICE } }, ...config });
  const cli = testProject(files, { LLAMA_API_KEY: KEY });
  const run = (...args: string[]) =>
    llama.counting(() => cli.ok('run', '--run-id', 'real', '--models', model, '--yes', ...args));
  return { cli, run };
}

test.each(['claude', 'opencode'])(
  '%s completes a cell, with the tokens that the server counted',
  async (agent) => {
    const { cli, run } = await projectOn('smollm2-360m', {});
    const counted = await run('--agents', agent, '--arms', 'shown', '--only', 'Q1', ...BARE);

    expect(cli.rows('real')).toMatchObject([
      { outcome: 'ok', tool_audit: 'audited', answer: expect.any(String) },
    ]);
    expect(countsOf(cli.spend('real'))).toEqual(counted);
  },
  SLOW_MS,
);

test(
  'a model that is trained for tools calls one, and answers from its result',
  async () => {
    const arms = {
      reader: {
        allowedTools: ['Read'],
        promptPrefix: 'The answer is in the file docs/teams.md. Read it first.',
      },
    };
    const template = packagePath('examples', 'small-model', 'tools.jinja');
    const { cli, run } = await projectOn('smollm2-1.7b', { arms }, '--chat-template-file', template);
    const counted = await run('--only', 'Q1', ...BARE);

    expect(cli.rows('real')).toMatchObject([{ outcome: 'ok', score: 1, tools_executed: ['Read'] }]);
    expect(countsOf(cli.spend('real'))).toEqual(counted);
  },
  SLOW_MS,
);

test(
  'the judge gives a verdict on real answers',
  async () => {
    const { cli, run } = await projectOn('smollm2-1.7b', {});
    const counted = await run('--only', 'Q1,Q2', '--no-baseline');

    expect(cli.rows('real').map(({ judge_score }) => typeof judge_score)).toEqual(Array(4).fill('number'));
    expect(countsOf(cli.spend('real'))).toEqual(counted);
  },
  SLOW_MS,
);
