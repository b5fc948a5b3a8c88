import { mkdir } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { memoize, once } from 'es-toolkit';
import { copyFolder } from '../../../base/folders.js';
import { packagePath } from '../../../base/package-paths.js';
import type { EngineName } from '../../../domain/environment.js';
import type { CommandResult, Image, SandboxCommand, SandboxOptions } from '../../../domain/sandbox.js';
import { watchHost } from '../host/watch.js';
import { inputOf } from '../layout.js';
import { concluded, Tail } from '../result.js';
import { sweepContainers } from './engine.js';
import { bindFlag, nodeIn, sandboxFlags } from './flags.js';
import { Keeper } from './keeper.js';
import type { CommandMessage, RunRequest } from './protocol.js';

const sweepOnce = memoize((engine: EngineName) => sweepContainers(engine, hostname()));

/** One container, for a sandbox's whole life. */
export interface Container {
  name: string;
  socketPath: string | undefined;
  /** `env` is the command's whole environment, apart from the image's. */
  run(command: SandboxCommand, settings: Pick<RunRequest, 'env' | 'place'>): Promise<CommandResult>;
  close: () => Promise<void>;
}

export const changesFolder = (scratch: string) => join(scratch, 'changes');

async function runIn(keeper: Keeper, request: RunRequest, command: SandboxCommand, scratch: string) {
  const { signal, onStdout } = command;
  if (signal?.aborted) return { exitCode: null, stdout: '', stderr: '' };

  const tails = { stdout: new Tail(), stderr: new Tail() };
  const watch = watchHost(scratch, undefined);
  let ending: Pick<CommandResult, 'exitCode' | 'overLimit'> = { exitCode: null };

  function onMessage(message: CommandMessage): void {
    if (message.type === 'exit') {
      ending = message;
      return;
    }
    const chunk = Buffer.from(message.data, 'base64');
    tails[message.type].add(chunk);
    if (message.type === 'stdout') onStdout?.(chunk);
  }
  await keeper.run(request, inputOf(command), onMessage, signal);

  const exitCode = signal?.aborted ? null : ending.exitCode;
  const result = { exitCode, stdout: tails.stdout.text, stderr: tails.stderr.text };
  return concluded(result, ending.overLimit, watch, signal);
}

/** Starts a container whose root is its own, and which sees of the host only what the options and `flags` mount. */
export async function startContainer(
  image: Image,
  options: SandboxOptions,
  scratch: string,
  flags: string[],
): Promise<Container> {
  void sweepOnce(image.engine);
  await mkdir(changesFolder(scratch), { recursive: true });

  // Docker Desktop shares the temporary folder with its containers, but not Homebrew's, where Assay may be installed.
  const programs = packagePath('dist', 'programs');
  await copyFolder(programs, join(scratch, 'programs'));

  const name = basename(scratch);
  const socketPath = options.network === 'gateway' ? join(scratch, 'gateway') : undefined;
  const all = [
    ...sandboxFlags(options, changesFolder(scratch)),
    bindFlag(join(scratch, 'programs'), programs, 'readonly'),
    ...flags,
  ];
  const keeper = new Keeper(image, name, all, socketPath);
  await keeper.awaitStart();

  return {
    name,
    socketPath,
    run(command, settings) {
      const argv = command.argv.map((word) => (word === process.execPath ? nodeIn(image) : word));
      return runIn(keeper, { ...settings, argv, limits: options.limits ?? {} }, command, scratch);
    },
    close: once(() => keeper.close()),
  };
}
