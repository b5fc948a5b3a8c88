import { stripVTControlCharacters } from 'node:util';
import { writeFiles } from '../../../base/folders.js';
import { NEUTRAL_GIT } from '../../../base/git.js';
import { InputError } from '../../../base/input-error.js';
import { lastLines } from '../../../base/last-lines.js';
import { gravest } from '../../../domain/disturbance.js';
import type { PlannedEnvironment } from '../../../domain/environment.js';
import type { Isolation, Sandbox } from '../../../domain/sandbox.js';
import type { Storage } from '../../../storage/runs/run-store.js';
import { wasKilled } from '../../sandbox/host/signs.js';
import { withSandbox } from '../../sandbox/sandbox.js';
import { environmentOptions } from '../options.js';
import type { RegistryAccess } from './registry.js';
import { withoutSecrets } from './secrets.js';

const TIME_LIMIT_MINUTES = 30;

/** Where installs run: with the toolchain, the network and the user's registry settings, and with no model's key. */
export interface Installer {
  storage: Storage;
  isolation: Isolation;
  environment: PlannedEnvironment;
  registry: RegistryAccess;
  /** Identifies the toolchain. */
  identity: unknown;
  /** Host paths that hold answer keys. */
  hide: string[];
  onNote?: (message: string) => void;
}

export interface Step {
  script: string;
  /** How a message names it, such as `environment.setup: "npm ci"`. */
  label: string;
  fix: string;
}

export class InstallFailure extends InputError {
  constructor(
    message: string,
    /** It was killed or ran out of time, which says nothing about the files that it had. */
    readonly wasEnded: boolean,
  ) {
    super(message);
  }
}

/** Runs `use` in a sandbox that has a copy of `snapshot`, and the environment's layers so far. */
export async function withInstallSandbox<T>(
  { storage, isolation, environment, registry, hide }: Installer,
  snapshot: string | null,
  use: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  const options = { isolation, snapshot, keepChanges: true, mounts: registry.mounts, hide, limits: {} };

  return withSandbox(
    { ...(await environmentOptions(storage, environment)), ...options, network: 'host' },
    async (sandbox) => {
      await writeFiles(sandbox.outside.home, registry.files);
      return use(sandbox);
    },
  );
}

/** Runs a step, and throws with the end of its output unless it succeeds. `launcher` goes before its shell. */
export async function runStep(
  sandbox: Sandbox,
  { registry }: Installer,
  step: Step,
  launcher: string[] = [],
) {
  const limit = AbortSignal.timeout(TIME_LIMIT_MINUTES * 60_000);
  const { exitCode, stdout, stderr, disturbances } = await sandbox.run({
    argv: [...launcher, 'sh', '-c', ['exec 2>&1', ...registry.prelude, step.script].join('\n')],
    env: { ...registry.env, ...NEUTRAL_GIT, CI: 'true' },
    signal: limit,
  });

  // A package manager can leave out an optional package that it failed to write, and still succeed.
  const disturbance = gravest(disturbances ?? []);
  if (exitCode === 0 && !disturbance?.isCertain) return;

  // Secrets are blanked before long lines are cut, since a part of one would not be found.
  const output = lastLines(withoutSecrets(stripVTControlCharacters(stdout + stderr), registry.secrets));
  if (disturbance?.isCertain)
    throw new InputError(`${step.label} was disturbed. ${disturbance.reason}\n${output}`);

  const killed = limit.aborted ? `ran for over ${TIME_LIMIT_MINUTES} minutes` : 'was killed';
  const ending = wasKilled(exitCode) ? killed : `exited with ${String(exitCode)}`;
  throw new InstallFailure(`${step.label} ${ending}. ${step.fix}\n${output}`, wasKilled(exitCode));
}
