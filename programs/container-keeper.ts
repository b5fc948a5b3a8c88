/** The first program of a container. It runs Assay's commands, relays the gateway, and ends when Assay does. */
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { RELAY_PORT } from '../lib/domain/sandbox.js';
import { Connections } from '../lib/runtime/sandbox/container/connections.js';
import {
  SILENCE_MS,
  type CommandMessage,
  type FromKeeper,
  type RunRequest,
  type ToKeeper,
} from '../lib/runtime/sandbox/container/protocol.js';
import type { Started } from './container-keeper/child.js';
import { endEverything, startCommand } from './container-keeper/command.js';
import { returnFiles } from './container-keeper/owner.js';
import { startInWorkplace } from './container-keeper/workplace.js';

// An agent that runs `pkill node` must not end its own sandbox.
process.title = 'assay-keeper';

/** Node writes to a pipe at once, so a command that prints faster than Assay reads is held back. */
function send(message: FromKeeper): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

function leave(): never {
  endEverything();
  returnFiles();
  process.exit(0);
}

const connections = new Connections(send);
const silence = setTimeout(leave, SILENCE_MS);
let connection = 0;

const relay = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => {
  send({ type: 'open', connection: ++connection });
  connections.add(connection, socket);
});

const commands = new Map<number, Started>();

function run(command: number, request: RunRequest): void {
  const answer = (message: CommandMessage) => {
    if (message.type === 'exit') commands.delete(command);
    send({ ...message, command });
  };
  const { place } = request;
  commands.set(command, place ? startInWorkplace(request, place, answer) : startCommand(request, answer));
}

/** Passes base 64 to a command's standard input, or ends that. */
function passInput(command: number, data: string | undefined): void {
  const input = commands.get(command)?.input;
  if (data === undefined) input?.end();
  else input?.write(Buffer.from(data, 'base64'));
}

function receive(message: ToKeeper): void {
  silence.refresh();

  if ('connection' in message) connections.receive(message);
  else if (message.type === 'run') run(message.command, message);
  else if (message.type === 'stdin') passInput(message.command, message.data);
  else if (message.type === 'stop') commands.get(message.command)?.stop();
  else if (message.type === 'relay') relay.listen(RELAY_PORT, '127.0.0.1');
}

process.stdout.on('error', leave);
createInterface({ input: process.stdin })
  .on('line', (line) => receive(JSON.parse(line) as ToKeeper))
  .on('close', leave);
send({ type: 'ready' });
