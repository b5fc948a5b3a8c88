/** What happens in a task's container, around the agent. */
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from 'es-toolkit';
import { InputError, messageOf } from '../../base/input-error.js';
import { lastLines } from '../../base/last-lines.js';
import { abridge } from '../../base/wording.js';
import type { InPlaceGrading, WorkSite } from '../../domain/in-place.js';
import type { Item } from '../../domain/item.js';
import type { SandboxCommand } from '../../domain/sandbox.js';
import { secretsOf, valuesOf } from '../../runtime/sandbox/task-variables.js';
import { installFaultIn } from './install-faults.js';
import { harborKeySchema, type HarborStep } from './key.js';
import { fallsShort, readRewards, scoreOf } from './rewards.js';
import type { Healthcheck } from './task-file.js';
import { CONFINED_ROOT } from '../../runtime/sandbox/layout.js';

const SETUP_SECONDS = 600;
const SOLUTION_SECONDS = 3600;
const KEPT_CHARACTERS = 20_000;

const VERIFIER_LOGS = '/logs/verifier';
const TESTS_OF_IMAGE = `${CONFINED_ROOT}/tests`;

const MAKE_FOLDERS = `mkdir -p /logs/agent /logs/artifacts && chmod 777 /logs/agent /logs/artifacts`;
/** Some images have files in `/tests`, which the verifier needs. */
const NOTE_TESTS = `if [ -d /tests ]; then mkdir -p ${CONFINED_ROOT} && cp -Rp /tests ${TESTS_OF_IMAGE}; fi`;
const RESET = [
  `rm -rf /tests /solution ${VERIFIER_LOGS}`,
  `mkdir -p ${VERIFIER_LOGS} && chmod 777 ${VERIFIER_LOGS}`,
  `if [ -d ${TESTS_OF_IMAGE} ]; then cp -Rp ${TESTS_OF_IMAGE} /tests; fi`,
].join(' && ');

function keyOf(item: Item, index = 0) {
  const key = harborKeySchema.parse(item.key);
  const step = key.steps[index];
  if (!step) throw new Error(`The task "${item.id}" has no step ${index + 1}.`);
  return { ...key, step };
}

/** Runs a line of shell as Harbor does, in Bash where the image has it. */
async function shell(
  site: WorkSite,
  line: string,
  seconds: number,
  more: Pick<SandboxCommand, 'user' | 'env'> = {},
) {
  const limit = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const result = await site.sandbox.run({
    argv: ['sh', '-c', 'exec "$(command -v bash || echo sh)" -c "$0"', line],
    user: more.user,
    env: { ...more.env, ...site.env },
    signal: AbortSignal.any([site.signal, limit]),
  });

  site.signal.throwIfAborted();
  return { ...result, isLate: limit.aborted && result.exitCode === null };
}

async function asRoot(site: WorkSite, line: string): Promise<void> {
  const { exitCode, stderr } = await shell(site, line, SETUP_SECONDS, { user: 'root' });
  if (exitCode !== 0)
    throw new InputError(`The task's container could not be prepared. ${lastLines(stderr, 3)}`);
}

/** Runs a script with its output in a file, so that a server which it starts holds no pipe open. */
async function runScript(
  site: WorkSite,
  script: string,
  log: string,
  seconds: number,
  more: Pick<SandboxCommand, 'user' | 'env'>,
) {
  await asRoot(site, `chmod +x ${script}`);
  const result = await shell(site, `(${script}) > ${log} 2>&1`, seconds, more);
  const printed = (await site.sandbox.readFile(log))?.toString() ?? result.stderr;
  return { ...result, printed };
}

async function awaitHealth(site: WorkSite, check: Healthcheck | undefined): Promise<void> {
  if (!check) return;
  const graceEnds = Date.now() + check.start_period_sec * 1000;

  for (let failures = 0; ;) {
    const { exitCode, stdout, stderr } = await shell(site, check.command, check.timeout_sec);
    if (exitCode === 0) return;

    const isStarting = Date.now() < graceEnds;
    if (!isStarting && ++failures >= check.retries)
      throw new InputError(
        `The task's health check "${check.command}" failed. ${lastLines(stdout + stderr, 3)}`.trim(),
      );
    await sleep(1000 * (isStarting ? check.start_interval_sec : check.interval_sec), null, {
      signal: site.signal,
    });
  }
}

async function runVerifier(site: WorkSite, { collect, tests, seconds, user, env }: HarborStep['verifier']) {
  for (const hook of collect) await shell(site, hook.command, hook.timeout_sec, { user: hook.user });
  await asRoot(site, RESET);
  for (const id of tests) await site.sandbox.put('/tests', await site.tree(id), 'root');

  return runScript(site, '/tests/test.sh', `${VERIFIER_LOGS}/test-stdout.txt`, seconds, {
    user: user ?? site.imageUser,
    env: valuesOf(env),
  });
}

/** Why a verifier's reward, if it wrote one, cannot be trusted. */
function verifierFault(
  ran: Awaited<ReturnType<typeof runVerifier>>,
  { verifier }: HarborStep,
  isFull: boolean,
): string | undefined {
  if (ran.isLate) return `The verifier was ended at its limit of ${verifier.seconds} s.`;
  if (ran.overLimit) return `The verifier was ended for using over ${ran.overLimit}.`;
  if (isFull) return undefined;

  const line = verifier.installs ? installFaultIn(ran.printed) : undefined;
  if (line !== undefined) return `The verifier could not install its tools: ${line.trim().slice(0, 300)}`;
  return ran.disturbances?.find(({ isCertain }) => isCertain)?.reason;
}

export const inContainer: InPlaceGrading = {
  steps(item) {
    const { steps, servers, skills } = keyOf(item);
    return steps.map(({ prompt, agentSeconds, agentHosts, verifier }) => ({
      prompt,
      timeoutMs: agentSeconds ? agentSeconds * 1000 : undefined,
      agentHosts,
      checkHosts: verifier.hosts,
      servers,
      skills,
    }));
  },

  awaitReady: (item, site) => awaitHealth(site, keyOf(item).healthcheck),

  async prepare(item, index, site) {
    const { sandbox } = site;
    const { step } = keyOf(item, index);
    await asRoot(site, index === 0 ? `${MAKE_FOLDERS} && ${NOTE_TESTS} && mkdir -p ${VERIFIER_LOGS}` : RESET);
    for (const id of step.files) await sandbox.put(sandbox.inside.workspace, await site.tree(id), 'root');

    const setup = step.hasSetup ? await shell(site, 'bash "$PWD/setup.sh"', SETUP_SECONDS) : undefined;
    if (setup && setup.exitCode !== 0)
      throw new InputError(
        `setup.sh of the step "${step.name ?? ''}" failed. ${lastLines(setup.stderr, 3)}`.trim(),
      );
    await awaitHealth(site, step.healthcheck);
  },

  async solve(item, index, site) {
    const { step, solutionEnv } = keyOf(item, index);
    if (step.solution === null) throw new InputError(`The task "${item.id}" has no solution/solve.sh.`);

    await site.sandbox.put('/solution', await site.tree(step.solution), 'root');
    const env = { DEBIAN_FRONTEND: 'noninteractive', ...valuesOf(solutionEnv) };
    const seconds = step.agentSeconds || SOLUTION_SECONDS;
    const { exitCode, printed } = await runScript(
      site,
      '/solution/solve.sh',
      '/logs/agent/oracle.txt',
      seconds,
      { env },
    );
    return exitCode === 0 ? [] : [`solve.sh failed. ${withoutSecrets(item, index, lastLines(printed, 3))}`];
  },

  async check(item, index, site) {
    const { step } = keyOf(item, index);
    const ran = await runVerifier(site, step.verifier);
    const printed = withoutSecrets(item, index, ran.printed);
    const [json, text] = await Promise.all(
      ['json', 'txt'].map(async (kind) =>
        (await site.sandbox.readFile(`${VERIFIER_LOGS}/reward.${kind}`))?.toString(),
      ),
    );

    const [unread, values] = attempt(() => readRewards(json, text));
    const fault = verifierFault({ ...ran, printed }, step, values !== null && scoreOf(values) === 1);
    if (fault !== undefined || !values)
      throw new Error(`${fault ?? messageOf(unread)}\n${lastLines(printed, 8)}`.trim());

    const output = abridge(printed, KEPT_CHARACTERS);
    return { score: scoreOf(values), values, output, endsWork: fallsShort(values, step.minReward) };
  },
};

function withoutSecrets(item: Item, index: number, text: string): string {
  const { env, solutionEnv, step } = keyOf(item, index);
  const secrets = [env, solutionEnv, step.verifier.env].flatMap(secretsOf);
  return secrets.reduce((clean, secret) => clean.replaceAll(secret, '[withheld]'), text);
}
