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
export function proxyVariables(gateway: GatewayAddress | null, allowHosts: string[]): Record<string, string> {
  if (!gateway || allowHosts.length === 0) return {};

  const { origin: proxy, hostname } = new URL(gateway.url);
  return {
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: hostname,
    http_proxy: proxy,
    https_proxy: proxy,
    no_proxy: hostname,
    NODE_USE_ENV_PROXY: '1',
  };
}
