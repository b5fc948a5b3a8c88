import type { ServerResponse } from 'node:http';
import { CODECS } from '../models/apis/table.js';
import type { Api } from '../../domain/model.js';

/** The one status at which none of the agents tries again. */
export const STOP_STATUS = 402;

/** The gateway's own answer to a request that it does not pass on. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Answers in the API's own shape for errors, so that the agent shows the message. */
export function refuse(
  response: ServerResponse,
  { status, message }: Refusal,
  api: Api = 'openai-chat',
): void {
  if (response.headersSent) {
    response.destroy();
    return;
  }

  response.writeHead(status, { 'content-type': 'application/json', 'x-should-retry': 'false' });
  response.end(JSON.stringify(CODECS[api].serving.writeError(status, `Assay: ${message}`)));
}
