import { objectOf, parseJson, textsWithin } from '../../../base/json.js';
import type { WatchedComponent } from '../../../domain/setup.js';
import type { Exchange, ModelCall } from '../../../domain/spending-account.js';
import { CODECS } from '../../models/apis/table.js';
import { ComponentWatch } from './components.js';
import { Conversations, type SentRequest } from './conversations.js';

/** Learns from an attempt's model calls what the model was really given. */
export class CallWatch {
  conversations = new Conversations();
  readonly components: ComponentWatch;
  /** The first request that offers tools. Any before it are side tasks. */
  first: SentRequest | null = null;
  /** The servers whose tools the agent has asked for. */
  readonly listed = new Set<string>();
  private listedAtFirst: string[] | undefined;

  readonly hasSetup: boolean;

  constructor(components: WatchedComponent[] | undefined) {
    this.hasSetup = components !== undefined;
    this.components = new ComponentWatch(components ?? []);
  }

  readonly onCall = (call: ModelCall, exchange: Exchange): void => {
    if (call.error !== null) return;

    const body = objectOf(parseJson(exchange.request));
    const request = { ...CODECS[call.api].serving.readRequest(body), body };
    this.components.see(textsWithin(body));
    if (request.tools.length === 0) return;

    this.first ??= request;
    this.listedAtFirst ??= [...this.listed];
    this.conversations.add(call, request, exchange.response);
  };

  /** For an agent that starts again in a fresh session. What it has seen of the set-up still counts. */
  forgetConversations(): void {
    this.conversations = new Conversations();
  }

  /** The tools of the first request, and the servers, whose tools an agent may keep back until they are searched for. */
  firstTools(): string[] | null {
    return this.first && [...this.first.tools.map(({ name }) => name), ...(this.listedAtFirst ?? [])].sort();
  }
}
