/** What happens in a task's container, around the agent. */
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from 'es-toolkit';
import { InputError, messageOf } from '../../base/input-error.js';
import { lastLines } from '../../base/last-lines.js';
import { abridge } from '../../base/wording.js';
import type { InPlaceGrading, OpenWorkplace } from '../../domain/in-place.js';
import type { Item } from '../../domain/item.js';
import { CONFINED_ROOT } from '../../runtime/sandbox/layout.js';
import { valuesOf } from '../../runtime/sandbox/task-variables.js';
import { installFaultIn } from './install-faults.js';
import { harborKeySchema, type HarborStep } from './key.js';
import { fallsShort, readRewards, scoreOf } from './rewards.js';
import { SETUP_SECONDS, TaskShell, type ScriptResult } from './shell.js';
import type { Healthcheck } from './task-file.js';

const SOLUTION_SECONDS = 3600;
const KEPT_CHARACTERS = 20_000;

const VERIFIER_LOGS = '/logs/verifier';
const TESTS_OF_IMAGE = `${CONFINED_ROOT}/tests`;

const MAKE_FOLDERS = `mkdir -p /logs/agent /logs/artifacts && chmod 777 /logs/agent /logs/artifacts`;
/** Some images have files in `/tests`, which the verifier needs. */
const SAVE_TESTS = `if [ -d /tests ]; then mkdir -p ${CONFINED_ROOT} && cp -Rp /tests ${TESTS_OF_IMAGE}; fi`;
const RESET = [
  `rm -rf /tests /solution ${VERIFIER_LOGS}`,
  `mkdir -p ${VERIFIER_LOGS} && chmod 777 ${VERIFIER_LOGS}`,
  `if [ -d ${TESTS_OF_IMAGE} ]; then cp -Rp ${TESTS_OF_IMAGE} /tests; fi`,
].join(' && ');

function openStep(item: Item, index: number, workplace: OpenWorkplace) {
  const key = harborKeySchema.parse(item.key);
  const step = key.steps[index];
  if (!step) throw new Error(`The task "${item.id}" has no step ${index + 1}.`);
  return { key, step, shell: new TaskShell(workplace, key) };
}

async function awaitHealth(shell: TaskShell, check: Healthcheck | undefined): Promise<void> {
  if (!check) return;
  const graceEnds = Date.now() + check.start_period_sec * 1000;

  for (let failures = 0; ;) {
    const { exitCode, stdout, stderr } = await shell.run(check.command, check.timeout_sec);
    if (exitCode === 0) return;

    const isStarting = Date.now() < graceEnds;
    if (!isStarting && ++failures >= check.retries)
      throw new InputError(
        `The task's health check "${check.command}" failed. ${lastLines(stdout + stderr, 3)}`.trim(),
      );
    await sleep(1000 * (isStarting ? check.start_interval_sec : check.interval_sec), null, {
      signal: shell.workplace.signal,
    });
  }
}

async function runVerifier(shell: TaskShell, { collect, tests, seconds, user, env }: HarborStep['verifier']) {
  const { workplace } = shell;
  for (const hook of collect) await shell.run(hook.command, hook.timeout_sec, { user: hook.user });
  await shell.runAsRoot(RESET);
  for (const id of tests) await workplace.sandbox.put('/tests', await workplace.tree(id), 'root');

  return shell.runScript('/tests/test.sh', `${VERIFIER_LOGS}/test-stdout.txt`, seconds, {
    user: user ?? workplace.imageUser,
    env: valuesOf(env),
  });
}

/** Why a verifier's reward, if it wrote one, cannot be trusted. */
function verifierFault(
  ran: ScriptResult,
  { verifier }: HarborStep,
  hasFullReward: boolean,
): string | undefined {
  if (ran.isLate) return `The verifier was ended at its limit of ${verifier.seconds} s.`;
  if (ran.overLimit) return `The verifier was ended for using over ${ran.overLimit}.`;
  if (hasFullReward) return undefined;

  const line = verifier.installs ? installFaultIn(ran.printed) : undefined;
  if (line !== undefined) return `The verifier could not install its tools: ${line.trim().slice(0, 300)}`;
  return ran.disturbances?.find(({ isCertain }) => isCertain)?.reason;
}

export const inContainer: InPlaceGrading = {
  steps(item) {
    const { steps, servers, skills } = harborKeySchema.parse(item.key);
    return steps.map(({ prompt, agentSeconds, agentHosts, verifier }) => ({
      prompt,
      timeoutMs: agentSeconds ? agentSeconds * 1000 : undefined,
      agentHosts,
      checkHosts: verifier.hosts,
      servers,
      skills,
    }));
  },

  awaitReady(item, workplace) {
    const { key, shell } = openStep(item, 0, workplace);
    return awaitHealth(shell, key.healthcheck);
  },

  async prepare(item, index, workplace) {
    const { sandbox } = workplace;
    const { step, shell } = openStep(item, index, workplace);
    await shell.runAsRoot(
      index === 0 ? `${MAKE_FOLDERS} && ${SAVE_TESTS} && mkdir -p ${VERIFIER_LOGS}` : RESET,
    );
    for (const id of step.files)
      await sandbox.put(sandbox.inside.workspace, await workplace.tree(id), 'root');

    const setup = step.hasSetup ? await shell.run('bash "$PWD/setup.sh"', SETUP_SECONDS) : undefined;
    if (setup && setup.exitCode !== 0)
      throw new InputError(
        `setup.sh of the step "${step.name ?? ''}" failed. ${lastLines(setup.stderr, 3)}`.trim(),
      );
    await awaitHealth(shell, step.healthcheck);
  },

  async solve(item, index, workplace) {
    const { key, step, shell } = openStep(item, index, workplace);
    if (step.solution === null) throw new InputError(`The task "${item.id}" has no solution/solve.sh.`);

    await workplace.sandbox.put('/solution', await workplace.tree(step.solution), 'root');
    const env = { DEBIAN_FRONTEND: 'noninteractive', ...valuesOf(key.solutionEnv) };
    const seconds = step.agentSeconds || SOLUTION_SECONDS;
    const ran = await shell.runScript('/solution/solve.sh', '/logs/agent/oracle.txt', seconds, { env });
    return ran.exitCode === 0 ? [] : [`solve.sh failed. ${lastLines(ran.printed, 3)}`];
  },

  async check(item, index, workplace) {
    const { step, shell } = openStep(item, index, workplace);
    const ran = await runVerifier(shell, step.verifier);
    const [json, text] = await Promise.all(
      ['json', 'txt'].map((kind) => shell.read(`${VERIFIER_LOGS}/reward.${kind}`)),
    );

    const [unread, values] = attempt(() => readRewards(json, text));
    const fault = verifierFault(ran, step, values !== null && scoreOf(values) === 1);
    if (fault !== undefined || !values)
      throw new Error(`${fault ?? messageOf(unread)}\n${lastLines(ran.printed, 8)}`.trim());

    const output = abridge(ran.printed, KEPT_CHARACTERS);
    return { score: scoreOf(values), values, output, endsWork: fallsShort(values, step.minReward) };
  },
};
