/** A container whose image is itself the subject. It shares no writable folder with the host. */
import { mkdtemp, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { removeFolder, writeFiles } from '../../../base/folders.js';
import { InputError } from '../../../base/input-error.js';
import { lastLines } from '../../../base/last-lines.js';
import type { Workplace } from '../../../domain/environment.js';
import type { Content, Image, SandboxOptions } from '../../../domain/sandbox.js';
import { CONFINED_FOLDERS, MAX_READ_BYTES, type Layout } from '../layout.js';
import { valuesOf } from '../task-variables.js';
import { startContainer } from './container.js';
import { saveImage } from './engine.js';
import { laySetup } from './laid-setup.js';

/** An entry point that never starts the command that it is given is waited for this long. */
const ENTRYPOINT_MS = 10_000;
const STARTED = 'assay: the entry point is done';

type Run = Layout['run'];

async function unpackInside(run: Run, folder: string, at: string, user: string | undefined): Promise<void> {
  const names = await readdir(folder);
  const tar = await import('tar');
  // A name that begins with `@` would be read as an archive.
  const paths = names.map((name) => `./${name}`);
  const stdin = names.length > 0 ? Readable.from(tar.create({ cwd: folder, portable: true }, paths)) : '';

  const script = `mkdir -p "$0"${names.length > 0 ? ' && tar -x -o -f - -C "$0"' : ''}`;
  const { exitCode, stderr } = await run({ argv: ['sh', '-c', script, at], stdin, user });
  if (exitCode !== 0)
    throw new InputError(`Files could not be put in ${at} of the container.\n${lastLines(stderr, 3)}`);
}

async function readInside(run: Run, path: string): Promise<Buffer | null> {
  const chunks: Buffer[] = [];
  const tooLong = new AbortController();
  let bytes = 0;

  const { exitCode } = await run({
    argv: ['sh', '-c', 'test -f "$0" && exec cat "$0"', path],
    user: 'root',
    signal: tooLong.signal,
    onStdout(chunk) {
      bytes += chunk.length;
      if (bytes > MAX_READ_BYTES) tooLong.abort();
      else chunks.push(chunk);
    },
  });
  return exitCode === 0 ? Buffer.concat(chunks) : null;
}

/** An image's entry point may start servers or edit files before it starts its command. */
async function passEntrypoint(run: Run, { entrypoint, imageUser: user }: Workplace): Promise<void> {
  if (entrypoint.length === 0) return;

  const argv = [...entrypoint, 'sh', '-c', `echo ${STARTED}; exec sleep infinity`];
  const passed = new Promise<void>((resolve) => {
    const done = () => resolve();
    const onStdout = (chunk: Buffer) => {
      if (chunk.includes(STARTED)) done();
    };
    run({ argv, user, onStdout }).then(done, done);
  });
  await Promise.race([passed, sleep(ENTRYPOINT_MS, null, { ref: false })]);
}

export async function workplaceLayout(
  image: Image,
  workplace: Workplace,
  options: SandboxOptions,
  scratch: string,
): Promise<Layout> {
  const { workdir } = workplace;
  const variables = valuesOf(workplace.env);
  const container = await startContainer(image, options, scratch, []);

  const run: Run = (command) => {
    const env = { ...variables, ...command.env };
    const PATH = [...(command.path ?? []), env.PATH].filter(Boolean).join(':');
    const place = { workdir, user: command.user ?? workplace.user ?? workplace.imageUser };
    return container.run(command, { env: { ...env, PATH }, place });
  };

  async function put(at: string, content: Content, user?: string): Promise<void> {
    if (typeof content === 'string') return unpackInside(run, content, at, user);

    const folder = await mkdtemp(join(scratch, 'put-'));
    await writeFiles(folder, content);
    await unpackInside(run, folder, at, user).finally(() => removeFolder(folder));
  }

  try {
    const { exitCode, stdout: home, stderr } = await run({ argv: ['sh', '-c', 'printf %s "$HOME"'] });
    if (exitCode !== 0) throw new InputError(`No command starts in the image of ${image.name}. ${stderr}`);
    await passEntrypoint(run, workplace);

    return {
      inside: { ...CONFINED_FOLDERS, workspace: workdir, home },
      socketPath: container.socketPath,
      written: new Map(),
      run,
      put,
      laidSetup: options.snapshot === null ? undefined : await laySetup({ run, put }, options.snapshot),
      readFile: (path) => readInside(run, path),
      saveImage: () => saveImage(image.engine, container.name),
      close: container.close,
    };
  } catch (error) {
    await container.close();
    throw error;
  }
}
