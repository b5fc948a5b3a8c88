import type { ServerResponse } from 'node:http';
import type { Api } from '../../domain/model.js';
import { CODECS } from '../models/apis/table.js';

/** The only HTTP status that none of the agents retries. */
export const STOP_STATUS = 402;

/** The gateway's own answer to a request that it does not pass on. */
export class RefusedRequest extends Error {
  override readonly name = 'RefusedRequest';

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
  { status, message }: RefusedRequest,
  api: Api = 'openai-chat',
): void {
  if (response.headersSent) {
    response.destroy();
    return;
  }

  response.writeHead(status, { 'content-type': 'application/json', 'x-should-retry': 'false' });
  response.end(JSON.stringify(CODECS[api].serving.writeError(status, `Assay: ${message}`)));
}
