import type { Socket } from 'node:net';
import type { ConnectionMessage } from './protocol.js';

/** A socket is not read while this many of its chunks are on their way. */
const MOST_UNTAKEN = 16;

/** One end of the connections that share a container's streams. The other end has one too. */
export class Connections {
  private readonly open = new Map<number, { socket: Socket; untaken: number }>();

  constructor(private readonly send: (message: ConnectionMessage) => void) {}

  add(connection: number, socket: Socket): void {
    const state = { socket, untaken: 0 };
    this.open.get(connection)?.socket.destroy();
    this.open.set(connection, state);

    socket.on('data', (chunk: Buffer) => {
      this.send({ type: 'data', connection, data: chunk.toString('base64') });
      if (++state.untaken >= MOST_UNTAKEN) socket.pause();
    });
    socket.on('end', () => this.send({ type: 'end', connection }));
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      this.open.delete(connection);
      this.send({ type: 'close', connection });
    });
  }

  receive({ type, connection, data = '' }: ConnectionMessage): void {
    const state = this.open.get(connection);
    if (!state) return;

    if (type === 'data') state.socket.write(data, 'base64', () => this.send({ type: 'taken', connection }));
    if (type === 'taken' && --state.untaken < MOST_UNTAKEN) state.socket.resume();
    if (type === 'end') state.socket.end();
    if (type === 'close') state.socket.destroySoon();
  }

  closeAll(): void {
    for (const { socket } of this.open.values()) socket.destroy();
  }
}
