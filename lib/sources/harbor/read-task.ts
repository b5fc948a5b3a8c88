import { uniqBy } from 'es-toolkit';
import { textOf } from '../../base/json.js';
import { PROXY_VARIABLES } from '../../base/network.js';
import { ANY_HOST } from '../../domain/in-place.js';
import type { ImageSubject, Item } from '../../domain/item.js';
import type { Storage } from '../../storage/runs/run-store.js';
import type { Unsupported } from '../selection.js';
import type { Consent } from './consent.js';
import { installsSomething } from './install-faults.js';
import type { HarborKey, HarborStep } from './key.js';
import { readTaskFile, type StepSettings, type TaskFile } from './task-file.js';
import { TaskFolder } from './task-folder.js';
import { unsupportedIn } from './unsupported.js';

const VERIFIER_SECONDS = 600;
const DOCKERFILE = 'environment/Dockerfile';

export interface HarborTask {
  item: Item;
  key: HarborKey;
  subject: ImageSubject;
  file: TaskFile;
}

interface Reading {
  id: string;
  folder: TaskFolder;
  file: TaskFile;
  consent: Consent;
}

async function verifierOf(
  { id, folder, file, consent }: Reading,
  step: StepSettings | undefined,
  index: number,
) {
  const { document, settings } = file;
  const { verifier } = settings;
  const folders = step ? ['tests', `steps/${step.name}/tests`] : ['tests'];
  if (!folders.some((name) => folder.has(`${name}/test.sh`)))
    throw folder.lacks(`${folders.at(-1) ?? ''}/test.sh`, 'Add it, to write the reward.');

  return {
    tests: await folder.store(...folders),
    seconds: step?.verifier.timeout_sec ?? verifier.timeout_sec ?? VERIFIER_SECONDS,
    env: {
      ...consent.variablesFor(document, ['verifier', 'env'], verifier.env),
      ...consent.variablesFor(document, ['steps', index, 'verifier', 'env'], step?.verifier.env ?? {}),
    },
    user: step?.verifier.user ?? verifier.user,
    hosts: consent.hostsFor(id, settings, step?.verifier ?? {}, verifier),
    collect: [...verifier.collect, ...(step?.verifier.collect ?? [])],
    installs: installsSomething(await folder.scripts(...folders)),
  };
}

/** `step` is undefined for a task that has no steps of its own. */
async function stepOf(reading: Reading, step: StepSettings | undefined, index: number): Promise<HarborStep> {
  const { id, folder, file, consent } = reading;
  const { settings } = file;
  const own = step ? `steps/${step.name}/` : '';
  const solution = [`${own}solution`, 'solution'].filter((name) => folder.has(`${name}/solve.sh`));
  // With no Dockerfile, the environment's files are simply added to the image that is named.
  const added = index === 0 && !folder.has(DOCKERFILE) ? ['environment'] : [];
  const least = step?.min_reward ?? {};

  return {
    name: step?.name ?? null,
    prompt: await folder.prompt(`${own}instruction.md`),
    agentSeconds: step?.agent.timeout_sec ?? settings.agent.timeout_sec,
    agentHosts: consent.hostsFor(id, settings, step?.agent ?? {}, settings.agent),
    files: await folder.store(...added, ...(step ? [`${own}workdir`] : [])),
    hasSetup: step !== undefined && folder.has(`${own}workdir/setup.sh`),
    healthcheck: step?.healthcheck,
    solution: (await folder.store(...solution.slice(0, 1)))[0] ?? null,
    verifier: await verifierOf(reading, step, index),
    minReward: typeof least === 'number' ? { reward: least } : least,
  };
}

const atLeast = (least: number, size: number | undefined) =>
  size === undefined ? size : Math.max(least, size);

function subjectOf({ id, folder, file, consent }: Reading, { steps, env }: HarborKey): ImageSubject {
  const { environment, agent, steps: written } = file.settings;
  if (environment.docker_image === undefined && !folder.has(DOCKERFILE))
    throw folder.lacks(DOCKERFILE, 'Add it, or name an image in environment.docker_image.');

  // An engine's network cannot change between phases, and does not lead through the host's proxy. The gateway does both.
  const isAlwaysPublic = steps.every((step) =>
    [step.agentHosts, step.verifier.hosts].every((hosts) => hosts.includes(ANY_HOST)),
  );
  const hasProxy = PROXY_VARIABLES.some((name) => /^http/i.test(name) && process.env[name]);

  return {
    kind: 'image',
    name: id,
    image: environment.docker_image,
    build: folder.has(DOCKERFILE)
      ? { context: folder.at('environment'), hasNetwork: consent.allowsNetwork }
      : undefined,
    workdir: environment.workdir,
    user: written[0]?.agent.user ?? agent.user,
    cpus: environment.cpus,
    env,
    hasOpenNetwork: isAlwaysPublic && !hasProxy,
    limits: {
      memoryMb: atLeast(16, environment.memory_mb ?? environment.memory),
      diskMb: atLeast(1, environment.storage_mb ?? environment.storage),
    },
  };
}

export async function readTask(
  storage: Storage,
  { id, path }: { id: string; path: string },
  consent: Consent,
): Promise<HarborTask | Unsupported> {
  const folder = await TaskFolder.open(path, storage);
  const file = await readTaskFile(folder.at('task.toml'));
  const { document, settings } = file;
  const { environment } = settings;
  const reason = unsupportedIn(folder.path, settings);
  if (reason !== undefined) return { id, reason };

  const reading = { id, folder, file, consent };
  const steps: HarborStep[] = [];
  for (const [index, step] of (settings.steps.length > 0 ? settings.steps : [undefined]).entries())
    steps.push(await stepOf(reading, step, index));

  // A later server replaces an earlier one of the same name.
  const servers = uniqBy(environment.mcp_servers.toReversed(), ({ name }) => name).reverse();
  const key: HarborKey = {
    steps,
    strategy: settings.multi_step_reward_strategy,
    healthcheck: environment.healthcheck,
    servers: servers.map(({ name, command = '', args }) => ({ name, argv: [command, ...args] })),
    skills: environment.skills_dir,
    env: consent.variablesFor(document, ['environment', 'env'], environment.env),
    solutionEnv: consent.variablesFor(document, ['solution', 'env'], settings.solution.env),
  };

  const item: Item = {
    id,
    cls: textOf(settings.metadata.category) || 'task',
    prompt: steps
      .map(({ name, prompt }) => (name === null ? prompt : `[Step: ${name}]\n${prompt}`))
      .join('\n'),
    subject: `task:${id}`,
    produces: 'state',
    grader: 'harbor',
    key,
    evidence: [],
  };
  return { item, key, subject: subjectOf(reading, key), file };
}
