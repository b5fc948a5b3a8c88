import { mkdir, mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { execa } from 'execa';
import { findProgram } from '../../../base/find-program.js';
import { InputError } from '../../../base/input-error.js';
import type { AgentConfig } from '../../../domain/config.js';
import type { Cli, Install } from '../definition.js';
import { locateCommand } from './command.js';
import { stampOf } from './digest.js';

const PROBE_TIMEOUT_MS = 60_000;

const probes = new Map<string, Promise<string>>();

function installCommand(cli: Cli): string {
  return `npm install --global ${cli.package}@${cli.testedVersion}`;
}

async function runWithFreshHome(cli: Cli, [program = '', ...args]: string[], env: NodeJS.ProcessEnv) {
  const folder = await mkdtemp(join(tmpdir(), 'assay-probe-'));
  const [home, tmp] = [join(folder, 'home'), join(folder, 'tmp')];
  const path = [dirname(process.execPath), env.PATH ?? ''].join(delimiter);

  try {
    await Promise.all([mkdir(home), mkdir(tmp)]);
    const result = await execa(program, args, {
      cwd: home,
      env: { ...cli.quiet, PATH: path, HOME: home, TMPDIR: tmp },
      extendEnv: false,
      stdin: 'ignore',
      timeout: PROBE_TIMEOUT_MS,
      reject: false,
    });
    if (!result.failed) return result.stdout;

    const reason = result.stderr.trim().slice(-500) || (result.shortMessage ?? '');
    throw new InputError(`${program} does not start: ${reason}\nInstall it again: ${installCommand(cli)}`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/**
 * What a CLI prints for `argv`, run in a fresh home so that the user's settings do not apply.
 * It is cached until the CLI is written again, as by an update.
 */
export async function probe(cli: Cli, argv: string[], env: NodeJS.ProcessEnv): Promise<string> {
  const stamps = argv.filter((arg) => isAbsolute(arg)).map((file) => stat(file).then(stampOf, () => null));
  const key = JSON.stringify([argv, await Promise.all(stamps)]);
  const output = probes.get(key) ?? runWithFreshHome(cli, argv, env);

  probes.set(key, output);
  output.catch(() => probes.delete(key));
  return output;
}

/** Finds a CLI on `PATH`, or where the user's `command` says. */
export async function locateCli(
  cli: Cli,
  config: AgentConfig,
  root: string,
  env: NodeJS.ProcessEnv,
): Promise<Install> {
  if (!config.command && !findProgram(cli.executable, env)) {
    throw new InputError(`The agent "${cli.executable}" is not on PATH. Install it: ${installCommand(cli)}`);
  }

  const install = locateCommand(config.command ?? [cli.executable], config, root, env);
  const printed = await probe(cli, [...install.argv, '--version'], env);
  const version = /\d+\.\d+\.\d+(-[\w.]*\w)?/.exec(printed)?.[0] ?? null;
  if (version === cli.testedVersion) return { ...install, version };

  const warning =
    `${cli.executable} ${version ?? 'of unknown version'} is untested; its flags and output may differ. ` +
    `For the tested version: ${installCommand(cli)}`;
  return { ...install, version, warnings: [...install.warnings, warning] };
}
