/** Probes a starting server over its HTTP API, so that start-up does not wait for Temporal's client to load. */
import { request } from 'node:http';

const TIMEOUT_MS = 2000;
const RETENTION = `${90 * 24 * 60 * 60}s`;

/** The status of the reply; undefined when there is none. With a body it is a POST. */
function ask(port: number, path: string, body?: object): Promise<number | undefined> {
  const method = body ? 'POST' : 'GET';
  const signal = AbortSignal.timeout(TIMEOUT_MS);

  return new Promise((resolve) => {
    request({ host: '127.0.0.1', port, path: `/api/v1/${path}`, method, signal, agent: false })
      .on('response', (reply) => resolve(reply.resume().statusCode))
      .on('error', () => resolve(undefined))
      .end(body && JSON.stringify(body));
  });
}

/**
 * Whether the server is ready. `foreign` means that the server on the port lacks this project's `marker` namespace, and
 * so is another one. It also sets the retention period of the default namespace.
 */
export async function isReady(httpPort: number, marker: string): Promise<boolean | 'foreign'> {
  const status = await ask(httpPort, `namespaces/${marker}`);
  if (status !== 200) return status === 404 ? 'foreign' : false;

  const config = { workflowExecutionRetentionTtl: RETENTION };
  return (await ask(httpPort, 'namespaces/default/update', { config })) === 200;
}
