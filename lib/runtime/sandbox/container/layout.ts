import { mkdir } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { memoize, once } from 'es-toolkit';
import { copyFolder } from '../../../base/folders.js';
import { packagePath } from '../../../base/package-paths.js';
import type { EngineName } from '../../../domain/environment.js';
import type {
  CommandResult,
  Image,
  SandboxCommand,
  SandboxFolders,
  SandboxOptions,
} from '../../../domain/sandbox.js';
import { workspaceLayers } from '../branch.js';
import { watchHost } from '../host/watch.js';
import { copyLayers } from '../laid.js';
import { CONFINED_FOLDERS as INSIDE, CONFINED_ROOT, inputOf, variablesFor, type Layout } from '../layout.js';
import { concluded, Tail } from '../result.js';
import { sweepContainers } from './engine.js';
import { bindFlag, nodeIn, sandboxFlags } from './flags.js';
import { Keeper } from './keeper.js';
import { privateView } from './overlays.js';
import type { CommandMessage } from './protocol.js';

const sweepOnce = memoize((engine: EngineName) => sweepContainers(engine, hostname()));

interface Container {
  keeper: Keeper;
  image: Image;
  options: SandboxOptions;
  scratch: string;
}

async function runIn({ keeper, image, options, scratch }: Container, command: SandboxCommand) {
  const { signal, onStdout } = command;
  if (signal?.aborted) return { exitCode: null, stdout: '', stderr: '' };

  const request = {
    argv: command.argv.map((word) => (word === process.execPath ? nodeIn(image) : word)),
    env: variablesFor(command, options, INSIDE, []),
    limits: options.limits ?? {},
  };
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

/** One container for the sandbox's whole life. Its root is its own, and it sees of the host only what is mounted. */
export async function containerLayout(
  options: SandboxOptions,
  scratch: string,
  outside: SandboxFolders,
): Promise<Layout> {
  const { image, laid = [] } = options;
  if (!image) throw new Error('A container needs an image, and none was planned.');
  void sweepOnce(image.engine);

  const changes = join(scratch, 'changes');
  await mkdir(changes);
  await copyLayers(await workspaceLayers(options, scratch), outside.workspace, CONFINED_ROOT);

  // Docker Desktop shares the temporary folder with its containers, but not Homebrew's, where Assay may be installed.
  const programs = packagePath('dist', 'programs');
  await copyFolder(programs, join(scratch, 'programs'));

  const flags = [
    ...sandboxFlags(options, outside, changes),
    bindFlag(join(scratch, 'programs'), programs, 'readonly'),
  ];
  const written = new Map<string, string>();

  for (const [index, { at, sources }] of laid.entries()) {
    // An engine would make a missing mount point as root.
    await mkdir(join(scratch, at), { recursive: true });
    const view = await privateView(image, sources, join(CONFINED_ROOT, at), join(changes, String(index)));
    flags.push(view.flag);
    written.set(join(CONFINED_ROOT, at), view.written);
  }

  const socketPath = options.network === 'gateway' ? join(scratch, 'gateway') : undefined;
  const keeper = new Keeper(image, basename(scratch), flags, socketPath);
  await keeper.awaitStart();

  return {
    inside: INSIDE,
    socketPath,
    written,
    run: (command) => runIn({ keeper, image, options, scratch }, command),
    close: once(() => keeper.close()),
  };
}
