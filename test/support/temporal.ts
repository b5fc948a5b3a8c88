import { startEmbeddedServer, type Server } from '../../worker/embedded-server.js';
import { temporalBinary } from '../../worker/temporal-binary.js';

/** A server for `TEMPORAL_ADDRESS` to name. It avoids the usual ports, which any project takes once they are free. */
export async function startTemporalService(folder: string): Promise<Server> {
  return startEmbeddedServer(await temporalBinary(), folder, { address: '127.0.0.1:0', ui: '127.0.0.1:0' });
}
