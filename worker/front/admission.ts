import type { Socket } from 'node:net';
import pLimit from 'p-limit';
import { ownerOf } from './socket-owner.js';

const ROOT = 0;
/** A table is read in parts, and can skip a line when other sockets close meanwhile. */
const LOOKS = 3;

const oneAtATime = pLimit(1);

/**
 * Whether a connection comes from the account `owner`, or from root. Root could enter the server's namespace anyway,
 * and relays a browser's connections under WSL.
 */
export function isFromOwner(socket: Socket, owner: number, tables: number[]): Promise<boolean> {
  const peer = { address: socket.remoteAddress ?? '', port: socket.remotePort ?? 0 };
  const front = { address: socket.localAddress ?? '', port: socket.localPort ?? 0 };

  return oneAtATime(async () => {
    for (let looks = 0; looks < LOOKS && !socket.destroyed; looks++) {
      const uid = await ownerOf(tables, peer, front);
      if (uid !== undefined) return uid === owner || uid === ROOT;
    }
    return false;
  });
}
