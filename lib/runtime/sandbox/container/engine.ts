import { randomUUID } from 'node:crypto';
import { execa } from 'execa';
import { findProgram } from '../../../base/find-program.js';
import { isAbandoned } from '../../../base/folders.js';
import { InputError } from '../../../base/input-error.js';
import { lastLines } from '../../../base/last-lines.js';
import { engineNames, type EngineName } from '../../../domain/environment.js';

const ANSWER_MS = 20_000;
const SAVE_MS = 30 * 60_000;
export const KEPT_IMAGES = 'localhost/assay-kept';

/** Every container of Assay's has this label, whose value is the host's name. */
export const CONTAINER_LABEL = 'assay.host';

const HOW_TO_START: Record<EngineName, string> = {
  docker: 'Start Docker Desktop, or run "sudo systemctl start docker".',
  podman: 'On macOS, run "podman machine start".',
};

/** An image could not be pulled, built or run. */
export class ImageUnavailable extends InputError {}

export interface EngineResult {
  failed: boolean;
  stdout: string;
  /** The end of what it printed. */
  lastLines: string;
}

/** Runs the engine's command with the user's own settings, such as `DOCKER_HOST`. */
export async function askEngine(
  engine: EngineName,
  args: string[],
  timeout = ANSWER_MS,
): Promise<EngineResult> {
  const options = { env: process.env, reject: false, stdin: 'ignore', all: true, timeout } as const;
  const { failed, stdout, all, shortMessage } = await execa(findProgram(engine) ?? engine, args, options);
  return { failed, stdout, lastLines: lastLines(all || (shortMessage ?? '')) };
}

/** The first engine that answers, or why none does, with the fix. */
export async function findEngine(wanted?: EngineName): Promise<{ engine: EngineName } | { problem: string }> {
  const names = wanted ? [wanted] : engineNames;
  const problems: string[] = [];

  for (const engine of names.filter((name) => findProgram(name))) {
    const { failed, lastLines: printed } = await askEngine(engine, ['ps', '--quiet']);
    if (!failed) return { engine };
    problems.push(`${engine} does not answer. ${HOW_TO_START[engine]}\n${printed}`);
  }

  const missing = `${names.join(' or ')} is needed, and is not on PATH. Install one, as with "sudo apt install podman".`;
  return { problem: problems.join('\n') || missing };
}

export async function removeContainers(engine: EngineName, names: string[]): Promise<void> {
  if (names.length > 0) await askEngine(engine, ['rm', '--force', '--volumes', ...names], 3 * ANSWER_MS);
}

/** Removes the containers of this host's dead processes. There are some only if a keeper was frozen or never ran. */
export async function sweepContainers(engine: EngineName, host: string): Promise<void> {
  const filter = `label=${CONTAINER_LABEL}=${host}`;
  const { stdout } = await askEngine(engine, ['ps', '--all', '--filter', filter, '--format', '{{.Names}}']);
  await removeContainers(engine, stdout.split('\n').filter(isAbandoned));
}

/** Keeps a container's files as an image, and gives its name. */
export async function saveImage(engine: EngineName, container: string): Promise<string> {
  const name = `${KEPT_IMAGES}:${randomUUID()}`;
  const { failed, lastLines: printed } = await askEngine(engine, ['commit', container, name], SAVE_MS);
  if (failed) throw new ImageUnavailable(`${engine} could not keep the container's files.\n${printed}`);
  return name;
}

export async function removeImage(engine: EngineName, name: string): Promise<void> {
  await askEngine(engine, ['rmi', name], 3 * ANSWER_MS);
}
