import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import {
  connect,
  constants,
  createSecureServer,
  type ClientHttp2Session,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from 'node:http2';
import type { AddressInfo, Socket } from 'node:net';
import type { Certificate } from './certificates.js';

const UNAUTHENTICATED = '16';

export interface TlsProxyOptions {
  /** The plain gRPC server, as `host:port`. */
  upstream: string;
  certificate: Certificate;
  /** Refuses calls that lack this bearer token. */
  apiKey?: string;
  /** Refuses clients that have no certificate from this authority. */
  clientAuthority?: Certificate;
}

export interface TlsProxy {
  address: string;
  close(): void;
}

/** Repeats what it was sent, as a careless gateway might, so that a client that prints it is caught. */
function refuse(stream: ServerHttp2Stream, { authorization = 'nothing' }: IncomingHttpHeaders): void {
  const status = { 'grpc-status': UNAUTHENTICATED, 'grpc-message': `Unknown credentials: ${authorization}` };
  stream.respond({ ':status': 200, 'content-type': 'application/grpc', ...status }, { endStream: true });
  stream.resume();
}

function forward(stream: ServerHttp2Stream, headers: IncomingHttpHeaders, to: ClientHttp2Session): void {
  const call = to.request({ ...headers, ':scheme': 'http' });
  let trailers: IncomingHttpHeaders = {};

  call.on('trailers', (received: IncomingHttpHeaders) => (trailers = received));
  call.on('response', (response) => {
    if (stream.closed || stream.destroyed) return;

    // A gRPC failure has its status in the headers, and nothing after them.
    const isFailure = 'grpc-status' in response;
    stream.respond(response, { endStream: isFailure, waitForTrailers: !isFailure });
    if (isFailure) call.resume();
    else call.pipe(stream);
  });
  call.on('error', () => stream.destroy());

  stream.on('wantTrailers', () => {
    stream.sendTrailers(trailers);
  });
  stream.on('close', () => {
    call.close(constants.NGHTTP2_CANCEL);
  });
  stream.pipe(call);
}

/** Puts TLS and a check of credentials in front of a gRPC server, on loopback. */
export async function startTlsProxy(options: TlsProxyOptions): Promise<TlsProxy> {
  const { upstream, certificate, apiKey, clientAuthority } = options;
  const sockets = new Set<Socket>();
  const server = createSecureServer({
    cert: readFileSync(certificate.cert),
    key: readFileSync(certificate.key),
    noDelay: true,
    ...(clientAuthority && { ca: readFileSync(clientAuthority.cert), requestCert: true }),
  });

  server.on('connection', (socket: Socket) => sockets.add(socket));
  server.on('session', (session) => {
    const onward = connect(`http://${upstream}`).on('error', () => {
      session.destroy();
    });
    session.on('close', () => {
      onward.destroy();
    });
    session.on('stream', (stream, headers) => {
      stream.on('error', () => undefined);
      if (apiKey !== undefined && headers.authorization !== `Bearer ${apiKey}`) refuse(stream, headers);
      else forward(stream, headers, onward);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    address: `localhost:${String((server.address() as AddressInfo).port)}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
