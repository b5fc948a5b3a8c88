import type { ServerResponse } from 'node:http';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { sumBy } from 'es-toolkit';
import type { Row } from '../../lib/domain/row.js';
import { cliOf, nativeCalls } from '../real-agents/clis.js';
import { until, type Cli } from '../support/cli.js';
import { podman } from '../support/engine.js';
import { filesHolding } from '../support/files.js';
import { harborTask, OBEDIENT, rewarding } from '../support/harbor-tasks.js';
import { startHttpServer } from '../support/http-server.js';
import { testProject, testProvider } from '../support/project.js';
import { BARE, KEY_ENV, scriptedModel } from '../support/samples.js';
import type { Files } from '../support/scratch.js';
import { TASKS } from './harbor-dataset.js';

process.env.ASSAY_TEST_CONTAINERS = '1';

const SECRET = 'a-secret-of-the-host';
const CONFIG = { 'assay/config.json': { agents: { obedient: OBEDIENT }, sandbox: { engine: 'podman' } } };
const FLAGS = ['--set', 'tasks', '--reps', '1', '--run-id', 'r', ...BARE];

const keptImages = () => podman('images', '--quiet', 'localhost/assay-kept');

describe('a dataset of Harbor tasks', () => {
  let cli: Cli;
  let rows: Record<string, Row>;

  let [keptBefore, keptAfter] = ['', 'not listed'];

  beforeAll(async () => {
    keptBefore = await keptImages();
    cli = testProject(
      {
        ...TASKS,
        ...CONFIG,
        'AGENTS.md': 'Our rules.',
        '.claude/skills/a/SKILL.md': '---\nname: a\ndescription: A.\n---\n',
      },
      { HOST_KEY: SECRET },
    );
    await cli.ok('run', ...FLAGS, '--agents', 'obedient', '--allow-env', 'HOST_KEY');
    rows = Object.fromEntries(cli.rows('r').map((row) => [row.id, row]));
    keptAfter = await keptImages();
  });

  it("shows the verifier the agent's own container, with its servers, and the agent neither tests nor solution", () => {
    expect(rows.live).toMatchObject({ outcome: 'ok', score: 1, isolation: 'container' });
    expect(rows.live?.answer).toMatch(/'\/tests': No such.*\n.*'\/solution': No such.*\nOur rules\.$/);
  });

  it("gives the agent the set-up's files in a folder that it can write, and takes them away before the verifier", () => {
    expect(rows.tidy).toMatchObject({ answer: '.claude\nAGENTS.md\ndone', score: 1 });
    expect(rows.covered).toMatchObject({
      answer: 'Our rules.',
      score: 1,
      notes: [expect.stringContaining('AGENTS.md in place')],
    });
  });

  it('removes a reward and tests that the agent planted', () => {
    expect(rows.forger).toMatchObject({ outcome: 'ok', answer: 'forged', score: 0 });
  });

  it("keeps to a built image's entry point, health check, folder, users and memory", () => {
    expect(rows.built).toMatchObject({ answer: '/var/up\ndev /home/dev /srv hi\n137', score: 1 });
  });

  it('gives an agent its share of a processor, and ends one that passes its storage', () => {
    expect(rows.limited).toMatchObject({
      outcome: 'no_result',
      error: expect.stringContaining('20 MB of disk'),
    });
  });

  it('grades an agent that ran out of time on what it had done', () => {
    expect(rows.late).toMatchObject({
      outcome: 'ok',
      score: 1,
      notes: [expect.stringContaining('time limit')],
    });
  });

  it('reads several rewards, from the JSON before the text', () => {
    expect(rows['two-rewards']).toMatchObject({
      score: 0.75,
      metrics: { 'reward:right': 1, 'reward:fast': 0.5 },
    });
  });

  it('gives an allowed variable to the verifier alone, and stores it nowhere', () => {
    expect(rows.secret).toMatchObject({ score: 1, answer: 'agent:', check_output: 'key: [withheld]\n' });
    expect(filesHolding(cli.runFile('r'), SECRET)).toEqual([]);
  });

  it("starts the task's MCP server in the container", () => {
    expect(rows.served).toMatchObject({ outcome: 'ok', score: 1 });
  });

  it("takes steps in turn, hides each one's tests from the next, and stops below a step's least reward", () => {
    expect(rows.steps).toMatchObject({
      answer: 'set up\nOur rules.\n2',
      score: 0.75,
      grade_detail: 'reward 0.75; 1 step not taken',
    });
  });

  it('keeps no image of a container whose verifier gave a reward', () => {
    expect(keptAfter).toEqual(keptBefore);
  });
});

describe('a verifier that downloads its tools', () => {
  /** Like the usual one, it writes 0 when the download fails. It also spoils the agent's work as it goes. */
  const downloading = (url: string, test = 'true') =>
    `uvx() { curl -fsS --noproxy '' ${url}; }\nuvx > /tool\nmv done spoilt\n${rewarding(`[ -s /tool ] && [ -f spoilt ] && ${test}`)}`;

  async function projectWith(tasks: (url: string) => Files, answer: (response: ServerResponse) => unknown) {
    const { url } = await startHttpServer((_request, response) => answer(response));
    const sandbox = { engine: 'podman', allowHosts: [new URL(url).host] };
    return testProject({ ...tasks(url), 'assay/config.json': { agents: { obedient: OBEDIENT }, sandbox } });
  }

  const outcomes = (cli: Cli) =>
    Object.fromEntries(
      cli.rows('r').map(({ id, outcome, score, attempts }) => [id, [outcome, score, attempts.length]]),
    );

  it('is never a 0 when that fails, and is tried again on the kept files without the agent', async () => {
    let [served, isMended] = [0, false];
    const cli = await projectWith(
      (url) => ({
        ...harborTask('files', '', { 'tests/test.sh': downloading(url) }),
        ...harborTask('server', '', {
          'instruction.md': 'touch done; sleep 600 > /dev/null &',
          'tests/test.sh': downloading(url, 'pgrep -x sleep > /dev/null'),
        }),
      }),
      // Each verifier's trial before the run succeeds.
      (response) => (++served <= 2 || isMended ? response.end('tool') : response.writeHead(503).end()),
    );

    await cli.assay('run', ...FLAGS, '--agents', 'obedient');
    expect(outcomes(cli)).toEqual({ files: ['grader_error', null, 1], server: ['grader_error', null, 1] });
    expect(cli.rows('r')[0]?.error).toMatch(/^The verifier could not install its tools: curl: \(22\)/);

    isMended = true;
    await cli.assay('resume', 'r');
    expect(outcomes(cli)).toEqual({ files: ['ok', 1, 1], server: ['grader_error', null, 1] });
    expect(cli.rows('r').find(({ id }) => id === 'server')?.error).toContain(
      'processes that the agent left running',
    );
  });

  it('keeps its image for as long as the run, and `assay gc` removes both', async () => {
    let served = 0;
    const cli = await projectWith(
      (url) => harborTask('files', '', { 'tests/test.sh': downloading(url) }),
      (response) => (++served === 1 ? response.end('tool') : response.writeHead(503).end()),
    );
    const before = await keptImages();

    await cli.assay('run', ...FLAGS, '--agents', 'obedient');
    await cli.ok('gc');
    await cli.ok('gc', '--runs-older-than', '0', '--dry-run');
    expect(await keptImages()).not.toEqual(before);

    expect((await cli.ok('gc', '--runs-older-than', '0')).stdout).toContain('1 container image');
    expect(await keptImages()).toEqual(before);
  });

  it('does not cost the attempt when the worker dies in it', async () => {
    let served = 0;
    const cli = await projectWith(
      (url) => harborTask('files', '', { 'tests/test.sh': downloading(url) }),
      (response) => ++served !== 2 && response.end('tool'),
    );

    await cli.ok('run', ...FLAGS, '--agents', 'obedient', '--detach');
    await until(() => served === 2);
    process.kill(cli.service().worker, 'SIGKILL');
    await cli.ok('resume', 'r');

    expect(outcomes(cli)).toEqual({ files: ['ok', 1, 1] });
  });

  it("stops the run before any agent starts, if it fails from the start. A task's own list never opens this machine", async () => {
    const { url, requests } = await startHttpServer((_request, response) => response.end('tool'));
    const settings = 'network_mode = "allowlist"\nallowed_hosts = ["127.0.0.1"]';
    const cli = testProject({
      ...harborTask('a', settings, { 'tests/test.sh': downloading(url) }),
      ...CONFIG,
    });

    const { exitCode, stderr } = await cli.assay('run', ...FLAGS, '--agents', 'obedient', '--allow-network');

    expect(stderr).toMatch(
      /1 verifier gave no reward with no work done, so nothing was spent[^]*could not install.*403/,
    );
    expect([exitCode, requests, cli.rows('r')]).toEqual([1, [], []]);
  });
});

it("gives a task the engine's network only with consent", async () => {
  const looking = harborTask('a', '', {
    'solution/solve.sh': 'ls /sys/class/net | grep -v ^lo$ && touch done',
  });
  const cli = testProject({ ...looking, ...CONFIG });
  const scoreOf = async (id: string, ...flags: string[]) => {
    const { stdout } = await cli.ok('run', ...FLAGS, '--run-id', id, '--agents', 'solution', ...flags);
    return [cli.rows(id)[0]?.score, stdout.includes('does not get full marks on a')];
  };

  expect([await scoreOf('closed', '--yes'), await scoreOf('open', '--allow-network')]).toEqual([
    [0, true],
    [1, false],
  ]);
});

it("gives the real Claude Code a task's skill, and bills its steps as one attempt", async () => {
  const claude = cliOf('claude');
  const provider = await testProvider(({ messages, tools }) => {
    const isFirstStep = messages.some(({ text }) => text.includes('Step one'));
    if (tools.length === 0 || messages.some(({ role }) => role === 'tool')) return 'Done.';
    return {
      toolCalls: [isFirstStep ? nativeCalls(claude).skill('greet') : claude.shell('echo $HOME > done')],
    };
  });
  const task = harborTask(
    'a',
    'skills_dir = "/app/skills"\n[[steps]]\nname = "one"\n[[steps]]\nname = "two"',
    {
      'environment/skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets.\n---\nSay ahoy.',
      'steps/one/instruction.md': 'Step one',
      'steps/two/instruction.md': 'Step two',
      'tests/test.sh': rewarding('grep -qx /root done'),
    },
  );
  const config = { ...scriptedModel(provider), sandbox: { engine: 'podman' } };
  const cli = testProject({ ...task, 'assay/config.json': config }, KEY_ENV);

  await cli.ok('run', ...FLAGS, '--agents', 'claude', '--models', 'scripted', '--yes');

  const [row] = cli.rows('r');
  expect(row).toMatchObject({ outcome: 'ok', score: 0.5, model_calls: 4, tools_executed: ['Skill', 'Bash'] });
  expect(row?.usage?.input).toBe(sumBy(cli.spend('r'), ({ usage }) => usage?.input ?? 0));
  expect(JSON.stringify(provider.requests[1]?.messages)).toContain('Say ahoy.');
  expect(JSON.stringify(provider.requests[2]?.messages)).not.toContain('Step one');
});
