import { join } from 'node:path';
import { packagePath } from '../../lib/base/package-paths.js';

export const PEERS_FOLDER = packagePath('.cache', 'peers');
export const NEO4J_HOME = join(PEERS_FOLDER, 'neo4j');

/** From PyPI, each in a virtual environment of its own. */
export const PEERS = {
  harbor: 'harbor==0.26.0',
  graphify: 'graphifyy[mcp]==0.9.113',
  phoenix: 'arize-phoenix[container]==20.26.1',
  inspect: 'inspect-ai==0.3.299',
  swebench: 'swebench==5.0.2',
};
export type Peer = keyof typeof PEERS;

export const programOf = (peer: Peer, name: string = peer) => join(PEERS_FOLDER, peer, 'bin', name);
