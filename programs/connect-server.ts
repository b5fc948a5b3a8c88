/** Stands in for a project's MCP server. It posts each message on its standard input to the gateway, and prints the reply. */
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const [url = ''] = process.argv.slice(2);
const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

function post(message: string): void {
  const asking = request(url, { method: 'POST', headers, agent: false }, (response) => {
    void text(response).then((reply) => reply && process.stdout.write(`${reply}\n`));
  });
  asking.on('error', () => process.exit(1)).end(message);
}

createInterface({ input: process.stdin })
  .on('line', (line) => line.trim() && post(line))
  .on('close', () => process.exit(0));
