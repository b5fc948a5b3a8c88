import { beforeAll, expect, it } from '@jest/globals';
import type { Progress } from '../../lib/domain/matrix.js';
import type { Cli } from '../support/cli.js';
import { testProject, testProvider } from '../support/project.js';
import type { ProviderRequest, ScriptedProvider, Turn } from '../support/provider.js';
import { callingAgent, KEY_ENV, PRICE, questions, sampleFiles, scriptedModel } from '../support/samples.js';
import { RIGHT } from '../support/scripted-run.js';

const VERDICT = { text: '{"score": 1}' };
const isForJudge = ({ system }: ProviderRequest) => system.includes('JSON Schema');

let cli: Cli;
let provider: ScriptedProvider;
let verdict: Turn;

beforeAll(async () => {
  provider = await testProvider((request) => (isForJudge(request) ? verdict : RIGHT), { price: PRICE });
  const grader = { type: 'llm', rubric: 'It names src/answer.txt.' };
  const config = {
    defaults: { agents: ['caller'], models: ['scripted'], reps: 1, concurrency: 1 },
    arms: { grep: {} },
    agents: { caller: callingAgent() },
    ...scriptedModel(provider),
  };
  const set = questions(5).map((question) => ({ ...question, checklist: undefined, grader }));
  cli = testProject({ ...sampleFiles(0, config), 'assay/questions/sample.json': set }, KEY_ENV);
});

const agentCalls = () => provider.requests.filter((request) => !isForJudge(request)).length;

function runWith(id: string, reply: Turn) {
  provider.requests.length = 0;
  verdict = reply;
  return cli.assay('run', '--run-id', id, '--yes', '--no-baseline');
}

it("pauses when the judge's credit runs out, and after a resume has paid each agent once", async () => {
  const message = 'Your credit balance is too low to access the Anthropic API.';
  const { exitCode, stderr } = await runWith('broke', { error: { status: 400, message } });

  expect([exitCode, agentCalls()]).toEqual([1, 1]);
  expect(stderr).toMatch(/is paused\. The judge could not be asked/);
  expect(await cli.json<Progress>('status', 'broke')).toMatchObject({ pausedBy: 'quota' });

  verdict = VERDICT;
  await cli.ok('resume', 'broke');
  expect([cli.rows('broke').map(({ score }) => score), agentCalls()]).toEqual([[1, 1, 1, 1, 1], 5]);
});

it("stops at once when the judge's key is refused", async () => {
  const { exitCode, stderr } = await runWith('refused', { error: { status: 401 } });

  expect([exitCode, agentCalls()]).toEqual([1, 1]);
  expect(stderr).toMatch(/Stopped: The judge could not be asked.*SCRIPTED_KEY/);
});

it('says how many answers an unreadable judge left with no score, and how to score them', async () => {
  const { stderr } = await runWith('garbled', { text: 'I would rather not say.' });

  expect(stderr).toContain(
    'The judge gave no verdict on 5 of 5 cells, which have no score. "assay resume garbled" asks it again.',
  );
});
