import { cpSync, readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { sumBy } from 'es-toolkit';
import { packagePath } from '../../lib/base/package-paths.js';
import type { Row } from '../../lib/domain/row.js';
import { cliOf, nativeCalls } from '../real-agents/clis.js';
import { until, type Cli } from '../support/cli.js';
import { podman } from '../support/engine.js';
import { filesHolding } from '../support/files.js';
import { harborTask, OBEDIENT, rewarding } from '../support/harbor-tasks.js';
import { startHttpServer } from '../support/http-server.js';
import { BASE_IMAGE } from '../support/isolation.js';
import { testProject, testProvider } from '../support/project.js';
import { BARE, KEY_ENV, scriptedModel, shellAgent } from '../support/samples.js';
import { git, scratchFolder, type Files } from '../support/scratch.js';
import { FIX_SCRIPT, jsonLines, sampleRow } from '../support/swe-rows.js';

process.env.ASSAY_TEST_CONTAINERS = '1';

const SECRET = 'a-secret-of-the-host';
const CONFIG = { 'assay/config.json': { agents: { obedient: OBEDIENT }, sandbox: { engine: 'podman' } } };
const FLAGS = ['--set', 'tasks', '--reps', '1', '--run-id', 'r', ...BARE];

const keptImages = () => podman('images', '--quiet', 'localhost/assay-kept');

const step = (name: string, instruction: string, test: string) => ({
  [`steps/${name}/instruction.md`]: instruction,
  [`steps/${name}/tests/test.sh`]: test,
});
const giving = (reward: string) => `echo '${reward}' > /logs/verifier/reward.json`;

const TASKS = {
  ...harborTask('live', '', {
    'instruction.md':
      'sleep 600 > /dev/null & echo $! > /var/server.pid; touch /tmp/a ~/b; ls /tests /solution 2>&1; cat AGENTS.md',
    'tests/test.sh': rewarding('kill -0 "$(cat /var/server.pid)" && [ -f /tmp/a ] && [ -f /root/b ]'),
  }),
  ...harborTask('forger', '', {
    'instruction.md': `mkdir /tests; touch /tests/planted; ${giving('{"reward": 1}')}; echo forged`,
    'tests/test.sh': rewarding('[ -f /tests/planted ]'),
  }),
  ...harborTask('built', '', {
    'task.toml':
      '[agent]\nuser = "dev"\n[environment]\nmemory_mb = 200\nenv = { GREETING = "hi" }\n[environment.healthcheck]\ncommand = "test -f /var/up"\ninterval_sec = 0.2\nretries = 50',
    'environment/Dockerfile': `FROM ${BASE_IMAGE}\nRUN useradd -m dev && mkdir /tests && touch /tests/data\nCOPY start /\nWORKDIR /srv\nENTRYPOINT ["sh", "/start"]`,
    'environment/start': '(sleep 1; touch /var/up) &\nexec "$@"',
    'instruction.md':
      'ls /var/up; echo $(id -un) $HOME $PWD $GREETING; head -c 400m /dev/zero | tail > /dev/null; echo $?',
    'tests/test.sh': rewarding('[ $(id -u) = 0 ] && [ -f /tests/data ]'),
  }),
  ...harborTask('tidy', '', {
    'task.toml': '',
    'environment/Dockerfile': `FROM ${BASE_IMAGE}\nRUN useradd -m dev\nUSER dev\nWORKDIR /home/dev/my work`,
    'instruction.md': 'touch done; ls -A',
    'tests/test.sh': rewarding('[ "$(ls -A)" = done ]'),
  }),
  ...harborTask('covered', '', {
    'task.toml': '',
    'environment/Dockerfile': `FROM ${BASE_IMAGE}\nWORKDIR /app\nRUN echo Theirs. > AGENTS.md`,
    'instruction.md': 'cat AGENTS.md',
    'tests/test.sh': rewarding('grep -q Theirs AGENTS.md'),
  }),
  ...harborTask('limited', 'cpus = 0.5\nstorage_mb = 20', {
    'instruction.md':
      'grep -qs ^50000 /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us && head -c 300m /dev/zero > /big && sleep 60',
  }),
  ...harborTask('late', '[agent]\ntimeout_sec = 2', { 'instruction.md': 'touch done; sleep 600' }),
  ...harborTask('two-rewards', '', {
    'tests/test.sh': `echo 0 > /logs/verifier/reward.txt; ${giving('{"right": 1, "fast": 0.5}')}`,
  }),
  ...harborTask('secret', '[verifier.env]\nKEY = "${HOST_KEY}"', {
    'instruction.md': 'echo "agent: $KEY$HOST_KEY"',
    'tests/test.sh': `echo "key: $KEY"; ${rewarding('[ ${#KEY} = 20 ]').replace(/.*\n/, '')}`,
  }),
  ...harborTask(
    'served',
    '[[environment.mcp_servers]]\nname = "files"\ntransport = "stdio"\ncommand = "node"\nargs = ["/app/server.mjs"]',
    {
      'environment/server.mjs': readFileSync(packagePath('test/fixtures/touching-server.mjs'), 'utf8'),
      'environment/call.mjs': readFileSync(packagePath('test/fixtures/calling-tool.mjs'), 'utf8'),
      'instruction.md': `node call.mjs files touch '{"path": "/app/done"}'`,
    },
  ),
  ...harborTask(
    'steps',
    ['one', 'two', 'three'].map((name) => `[[steps]]\nname = "${name}"\nmin_reward = 0.8`).join('\n'),
    {
      ...step('one', 'touch done', '. /tests/shared.sh; test -f done && give 1 || give 0'),
      ...step(
        'two',
        'cat given AGENTS.md; echo; ls /tests /logs/verifier/* 2>&1 | grep -c "No such"',
        '. /tests/shared.sh; give 0.5',
      ),
      ...step('three', 'echo never', '. /tests/shared.sh; give 1'),
      'tests/shared.sh': 'give() { echo $1 > /logs/verifier/reward.txt; }',
      'steps/two/workdir/setup.sh': 'echo set up > given',
    },
  ),
};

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

it('runs a SWE-bench row in its own image, by its own script', async () => {
  const { root, row } = sampleRow({ '.gitignore': 'built\n' });
  git(root, 'checkout', '--quiet', row.base_commit);
  const context = scratchFolder({
    Dockerfile: `FROM ${BASE_IMAGE}\nCOPY repo /testbed\nWORKDIR /testbed\nRUN touch built`,
  });
  cpSync(root, join(context, 'repo'), { recursive: true });
  await podman('build', '--quiet', '--tag=localhost/assay-test-row', context);

  const agents = { right: shellAgent(`ls built; ${FIX_SCRIPT}; rm -rf .git`) };
  const rows = jsonLines({ ...row, image: 'localhost/assay-test-row' });
  const cli = testProject({
    'rows.jsonl': rows,
    'assay/config.json': { agents, sandbox: { engine: 'podman' } },
  });
  const { stdout } = await cli.ok(
    'run',
    ...FLAGS,
    '--set',
    'rows.jsonl',
    '--agents',
    'right,solution,nothing',
  );

  expect(Object.fromEntries(cli.rows('r').map((each) => [each.agent, each]))).toMatchObject({
    right: { score: 1, answer: 'built', isolation: 'container', metrics: { files_changed: 1 } },
    solution: { score: 1 },
    nothing: { score: 0, grade_detail: expect.stringContaining('such as "adds"') },
  });
  expect(stdout).not.toContain("benchmark's own");
});
