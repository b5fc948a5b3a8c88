import { RELAY_PORT, type Sandbox } from '../../domain/sandbox.js';
import type { Gateway } from './contract.js';
import type { GatewayAddress } from './sdk-variables.js';

/** The gateway, as the commands of a sandbox reach it. */
export function addressFrom(sandbox: Sandbox, gateway: Gateway): GatewayAddress {
  const port = sandbox.socketPath === undefined ? gateway.port : RELAY_PORT;
  if (port === null) throw new Error('The gateway listens on a socket that this sandbox does not relay.');
  return { url: gateway.baseUrl(port), token: gateway.token };
}

/** The variables that send a program through the gateway to the hosts that are allowed. */
export function proxyVariables(
  gateway: GatewayAddress | null,
  allowHosts: string[],
  taskHosts?: string[],
): Record<string, string> {
  if (!gateway || allowHosts.length + (taskHosts?.length ?? 0) === 0) return {};

  const { origin: proxy, hostname } = new URL(gateway.url);
  // A task's own servers are in its container.
  const direct = taskHosts ? `${hostname},localhost,0.0.0.0` : hostname;
  return {
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: direct,
    http_proxy: proxy,
    https_proxy: proxy,
    no_proxy: direct,
    NODE_USE_ENV_PROXY: '1',
  };
}
