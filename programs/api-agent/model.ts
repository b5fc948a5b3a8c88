import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../lib/base/input-error.js';
import { callModel, ModelError, type ModelRequest } from '../../lib/runtime/models/client.js';
import type { Reply } from '../../lib/runtime/models/conversation.js';
import { Stop } from './program.js';

const MOST_TRIES = 3;
const PAUSE_MS = 200;

/**
 * Calls the model, and retries failures such as a reply that breaks midway, which the gateway cannot retry. A 4xx
 * status is final, because the gateway has already retried those that are worth it.
 */
export async function ask(request: ModelRequest, tries = 1): Promise<Reply> {
  try {
    return await callModel(request);
  } catch (error) {
    const isRefusal = error instanceof ModelError && error.status >= 400 && error.status < 500;
    if (isRefusal || tries === MOST_TRIES) throw new Stop('apiError', messageOf(error));

    await sleep(PAUSE_MS * tries);
    return ask(request, tries + 1);
  }
}
