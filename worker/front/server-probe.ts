/** Probes a starting server over its HTTP API, so that start-up does not wait for Temporal's client to load. */
import { request } from 'node:http';

const TIMEOUT_MS = 2000;
const RETENTION = `${90 * 24 * 60 * 60}s`;

export interface HttpApi {
  port: number;
  /** The only `Host` header that it answers. */
  hostName: string;
}

/** The status of the reply; undefined when there is none. With a body it is a POST. */
function ask({ port, hostName }: HttpApi, path: string, body?: object): Promise<number | undefined> {
  const method = body ? 'POST' : 'GET';
  const headers = { host: hostName };
  const signal = AbortSignal.timeout(TIMEOUT_MS);

  return new Promise((resolve) => {
    request({ host: '127.0.0.1', port, path: `/api/v1/${path}`, method, headers, signal, agent: false })
      .on('response', (reply) => resolve(reply.resume().statusCode))
      .on('error', () => resolve(undefined))
      .end(body && JSON.stringify(body));
  });
}

/** Whether the server is ready. It also sets the retention period of the default namespace. */
export async function isReady(api: HttpApi): Promise<boolean> {
  const config = { workflowExecutionRetentionTtl: RETENTION };
  return (await ask(api, 'namespaces/default/update', { config })) === 200;
}
