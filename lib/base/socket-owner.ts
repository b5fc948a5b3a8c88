/** Finds the account behind a loopback connection, in Linux's tables of TCP sockets. */
import { existsSync, openSync, read } from 'node:fs';
import { promisify } from 'node:util';

const TABLES = ['/proc/net/tcp', '/proc/net/tcp6'];
const CHUNK_BYTES = 64 * 1024;

export interface Endpoint {
  address: string;
  port: number;
}

/** An open table goes on showing the network and the user ids of its opener, in whichever namespace it is read. */
export function openSocketTables(): number[] {
  return TABLES.filter((file) => existsSync(file)).map((file) => openSync(file, 'r'));
}

async function readTable(table: number): Promise<string> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let text = '';

  for (;;) {
    const { bytesRead } = await promisify(read)(table, buffer, 0, CHUNK_BYTES, text.length);
    if (bytesRead === 0) return text;
    text += buffer.toString('latin1', 0, bytesRead);
  }
}

/** How the tables of a little-endian machine write an IPv4 endpoint: plain, and as an IPv6 socket sees it. */
function spellings({ address, port }: Endpoint): string[] {
  const host = Buffer.from(address.split('.').map(Number).reverse()).toString('hex');
  const plain = `${host}:${port.toString(16).padStart(4, '0')}`.toUpperCase();
  return [plain, `0000000000000000FFFF0000${plain}`];
}

/** The user id of the socket at `local` that is connected to `remote`. One table must not be read twice at once. */
export async function ownerOf(
  tables: number[],
  local: Endpoint,
  remote: Endpoint,
): Promise<number | undefined> {
  const [locals, remotes] = [spellings(local), spellings(remote)];

  for (const table of tables) {
    for (const line of (await readTable(table)).split('\n')) {
      const [, from = '', to = '', , , , , uid, , inode] = line.trim().split(/\s+/);
      // A socket that its process has closed has no inode, and may be listed as root's whoever made it.
      if (locals.includes(from) && remotes.includes(to) && inode !== '0') return Number(uid);
    }
  }
  return undefined;
}
