import { createServer } from 'node:net';
import cleanEnvironment from './clean-environment.js';

/** The ports that an embedded Temporal server and its UI take when they are free. */
const USUAL_PORTS = [7233, 8233];

export default function setUp() {
  cleanEnvironment();

  // Some tests kill their server. On a port that every project prefers, another test's server would take its place.
  for (const port of USUAL_PORTS) {
    createServer((socket) => socket.destroy())
      .on('error', () => undefined)
      .listen(port, '127.0.0.1')
      .unref();
  }
}
