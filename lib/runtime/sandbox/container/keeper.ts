import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { connect } from 'node:net';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { noop } from 'es-toolkit';
import * as z from 'zod';
import { findProgram } from '../../../base/find-program.js';
import { parseJson } from '../../../base/json.js';
import { lastLines } from '../../../base/last-lines.js';
import { programPath } from '../../../base/package-paths.js';
import type { Image } from '../../../domain/sandbox.js';
import { Tail } from '../result.js';
import { Connections } from './connections.js';
import { ImageUnavailable, removeContainers } from './engine.js';
import { commonFlags, nodeIn } from './flags.js';
import { PING_MS, type CommandMessage, type FromKeeper, type RunRequest, type ToKeeper } from './protocol.js';

const START_MS = 120_000;
/** How long the keeper may take to obey, before its container is removed by force. */
const OBEY_MS = 10_000;
const LONGEST_LINE = 1_000_000;

/** Node does not reap orphans, and a shell that waits does. */
const AS_FIRST_PROCESS = ['-c', '"$@"; exit', 'sh'];

/** A command in the container can write to the keeper's output too, so what comes from there is checked. */
const messageSchema: z.ZodType<FromKeeper> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.enum(['stdout', 'stderr']), command: z.number(), data: z.string() }),
  z.object({
    type: z.literal('exit'),
    command: z.number(),
    exitCode: z.number(),
    overLimit: z.string().max(100).optional(),
  }),
  z.object({
    type: z.enum(['open', 'data', 'taken', 'end', 'close']),
    connection: z.number(),
    data: z.string().optional(),
  }),
]);

/** The host's side of one container, whose first program runs commands on request. */
export class Keeper {
  private readonly client: ChildProcessWithoutNullStreams;
  private readonly errors = new Tail();
  private readonly connections = new Connections((message) => this.send(message));
  /** Resolves with the exit code of the engine's command. */
  private readonly gone: Promise<number | null>;
  private onReady: () => void = noop;
  private readonly listeners = new Map<number, (message: CommandMessage) => void>();
  private lastCommand = 0;

  /** With `socketPath`, each connection to the relay's port is joined with a new one to that socket. */
  constructor(
    private readonly image: Image,
    private readonly name: string,
    flags: string[],
    private readonly socketPath: string | undefined,
  ) {
    const program = [...AS_FIRST_PROCESS, nodeIn(image), programPath('container-keeper')];
    const args = ['run', ...commonFlags(image, name), ...flags, '--entrypoint=sh', image.id, ...program];
    // In a group of its own, the engine's command outlives a killed worker for long enough to remove the container.
    this.client = spawn(findProgram(image.engine) ?? image.engine, args, {
      env: process.env,
      detached: true,
    });

    this.client.on('error', (error) => this.errors.add(Buffer.from(error.message)));
    this.client.stderr.on('data', (chunk: Buffer) => this.errors.add(chunk));
    this.client.stdin.on('error', noop);
    this.readLines();

    const pings = setInterval(() => this.send({ type: 'ping' }), PING_MS).unref();
    this.gone = new Promise<number | null>((resolve) => this.client.on('close', resolve)).finally(() => {
      clearInterval(pings);
      this.connections.closeAll();
    });
  }

  async awaitStart(): Promise<void> {
    const ready = new Promise<'ready'>((resolve) => (this.onReady = () => resolve('ready')));

    if ((await Promise.race([ready, this.gone, sleep(START_MS, null, { ref: false })])) === 'ready') {
      if (this.socketPath !== undefined) this.send({ type: 'relay' });
      return;
    }

    await this.close();
    const { engine, name } = this.image;
    throw new ImageUnavailable(
      `${engine} could not start a container of ${name}. Check that it is running and still has that image: "assay doctor" tries both.\n${lastLines(this.errors.text)}`,
    );
  }

  /** Runs a command. It resolves with no `exit` message if the container ends first. */
  async run(
    request: RunRequest,
    input: Readable,
    onMessage: (message: CommandMessage) => void,
    signal?: AbortSignal,
  ): Promise<void> {
    const command = ++this.lastCommand;
    let force: NodeJS.Timeout | undefined;
    const stop = () => {
      this.send({ type: 'stop', command });
      force = setTimeout(() => void this.remove(), OBEY_MS);
    };
    signal?.addEventListener('abort', stop);

    const exited = new Promise<void>((resolve) => {
      this.listeners.set(command, (message) => {
        onMessage(message);
        if (message.type === 'exit') resolve();
      });
    });
    this.send({ type: 'run', command, ...request });
    const pass = (chunk?: Buffer) => this.send({ type: 'stdin', command, data: chunk?.toString('base64') });
    input.on('data', pass).on('end', pass);
    await Promise.race([exited, this.gone]);

    input.off('data', pass).off('end', pass);
    this.listeners.delete(command);
    signal?.removeEventListener('abort', stop);
    clearTimeout(force);
  }

  /** Resolves once the container is gone. */
  async close(): Promise<void> {
    this.client.stdin.end();
    if ((await Promise.race([this.gone, sleep(OBEY_MS, null, { ref: false })])) !== 0) await this.remove();
  }

  private async remove(): Promise<void> {
    await removeContainers(this.image.engine, [this.name]);
    this.client.kill('SIGKILL');
  }

  private send(message: ToKeeper): void {
    this.client.stdin.write(`${JSON.stringify(message)}\n`);
  }

  private readLines(): void {
    let partial = '';

    this.client.stdout.setEncoding('utf8').on('data', (text: string) => {
      const lines = (partial + text).split('\n');
      partial = lines.pop()?.slice(0, LONGEST_LINE) ?? '';
      for (const line of lines) this.receive(messageSchema.safeParse(parseJson(line)).data);
    });
  }

  private receive(message: FromKeeper | undefined): void {
    if (!message) return;

    if (message.type === 'ready') this.onReady();
    else if (!('connection' in message)) this.listeners.get(message.command)?.(message);
    else if (message.type !== 'open') this.connections.receive(message);
    else if (this.socketPath !== undefined)
      this.connections.add(message.connection, connect({ path: this.socketPath, allowHalfOpen: true }));
  }
}
