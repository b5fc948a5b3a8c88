import { connect, type Socket } from 'node:net';
import { createSecureContext, TLSSocket } from 'node:tls';

/** The first byte of a TLS handshake. */
const TLS_HANDSHAKE = 0x16;

function relay(client: Socket, port: number): void {
  const server = connect({ host: '127.0.0.1', port, noDelay: true });
  client.on('error', () => undefined).on('close', () => server.destroy());
  server.on('error', () => client.destroy());
  client.pipe(server).pipe(client);
}

/**
 * Leads connections to the server's gRPC port. The Temporal CLI speaks plain gRPC. Assay's own workers and commands
 * begin with TLS, to check whose server this is.
 */
export function grpcRelay(port: number, pem: Buffer): (client: Socket) => void {
  const options = {
    isServer: true,
    secureContext: createSecureContext({ key: pem, cert: pem }),
    ALPNProtocols: ['h2'],
  };

  return (client) => {
    client.setNoDelay().once('data', (first: Buffer) => {
      client.pause().unshift(first);
      relay(first[0] === TLS_HANDSHAKE ? new TLSSocket(client, options) : client, port);
    });
  };
}
