import { text as readText } from 'node:stream/consumers';
import { causeOf, codeOf, InputError } from '../../../base/input-error.js';
import type { JsonObject } from '../../../base/json.js';
import type { Api, Provider } from '../../../domain/model.js';
import { CODECS } from '../apis/table.js';
import { errorMessage } from '../client.js';
import type { ErrorResponse } from '../failure.js';
import type { WireResponse } from '../providers/kind.js';
import { askProvider, callProvider, type SendOptions } from '../providers/request.js';
import { Secrets } from '../providers/secrets.js';
import { cloudOf } from '../providers/table.js';

const TIMEOUT_MS = 15_000;

export type ProbeResponse = ErrorResponse;

export const describeAnswer = ({ status, body }: ProbeResponse) =>
  `${status}: ${errorMessage(body).replace(/\s+/g, ' ').slice(0, 300)}`;

export const isWebPage = ({ headers }: ProbeResponse) =>
  headers['content-type']?.startsWith('text/html') === true;

/** Preflight's free requests to one provider. They use the same addressing and credentials as a model call. */
export class ProviderProbe {
  private readonly secrets = new Secrets();

  constructor(
    readonly provider: Provider,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  ask(api: Api, url: URL, body?: JsonObject): Promise<ProbeResponse> {
    const request = { url, body: body && JSON.stringify(body) };
    return this.read((sending) => askProvider(this.provider, api, request, sending));
  }

  /** Counts the tokens of one word. Null in an API that cannot. */
  async count(api: Api, model: string): Promise<ProbeResponse | null> {
    const { calling, metering } = CODECS[api];
    if (!calling.countPath) return null;

    const whole = calling.writeRequest({ model, messages: [{ role: 'user', text: 'Hello' }] });
    const body = { model: whole.model, [metering.turnsField]: whole[metering.turnsField] };
    return this.call(api, 'count', model, calling.countPath(model), body);
  }

  /**
   * Sends an invalid call, which a provider rejects only after it has accepted the address, credentials and model. Its
   * conversation is a number, which no API accepts, so no model sees it and nothing is billed.
   */
  malformedCall(api: Api, model: string): Promise<ProbeResponse> {
    const { calling, metering } = CODECS[api];
    const { model: named } = calling.writeRequest({ model, messages: [] });
    return this.call(api, 'generate', model, calling.path(model), { model: named, [metering.turnsField]: 0 });
  }

  private call(api: Api, action: 'count' | 'generate', model: string, path: string, body: JsonObject) {
    const call = { api, action, model, path, stream: false, query: new URLSearchParams(), headers: {} };
    return this.read((sending) =>
      callProvider(this.provider, { ...call, body: JSON.stringify(body) }, sending),
    );
  }

  private async read(request: (sending: SendOptions) => Promise<WireResponse>): Promise<ProbeResponse> {
    const { provider, env, secrets } = this;

    try {
      const { status, headers, body } = await request({
        env,
        secrets,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const text = await readText(body);
      return { status, headers, body: status < 300 ? text : secrets.cleanError(text) };
    } catch (error) {
      if (error instanceof InputError) throw error;

      const isPlainHttp = /^ERR_SSL_(WRONG_VERSION|PACKET_LENGTH)/.test(codeOf(error) ?? '');
      const cause = isPlainHttp ? 'it does not speak TLS' : secrets.cleanError(causeOf(error));
      const usualFix = cloudOf(provider)?.fixes.address ?? 'Start it, or correct its base URL';
      const fix = isPlainHttp ? 'Begin its base URL with http://' : usualFix;
      throw new InputError(
        `Cannot reach the provider "${provider.name}" at ${provider.baseUrl}: ${cause}. ${fix}.`,
      );
    }
  }
}
