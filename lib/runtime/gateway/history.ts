import { createHash } from 'node:crypto';
import { isObject, objectOf, type JsonObject } from '../../base/json.js';
import type { Api } from '../../domain/model.js';
import { inputTokens, type Usage } from '../../domain/usage.js';
import { CODECS } from '../models/apis/table.js';
import { mostInputTokens } from './bound.js';

/** A request as the agent wrote it. */
export interface CountedRequest {
  api: Api;
  asked: JsonObject;
  hasTools: boolean;
  prefixes: Prefix[];
}

/** A request's settings and its first `turns` turns. */
interface Prefix {
  hash: string;
  turns: number;
  bytes: number;
}

/** These label a request and are no part of its prompt. Codex changes one at every turn. */
const LABELS = ['metadata', 'client_metadata'];

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/** An agent moves its cache markers on at every turn, and makes a block of plain text in order to mark it. */
function withoutMarkers(key: string, value: unknown): unknown {
  if (key === 'cache_control' && objectOf(value).type === 'ephemeral') return undefined;

  const [only, ...others] = key === 'content' && Array.isArray(value) ? (value as unknown[]) : [];
  if (!isObject(only) || others.length > 0) return value;

  const { type, text, cache_control: marker, ...rest } = only;
  return type === 'text' && typeof text === 'string' && Object.keys(rest).length === 0 ? text : value;
}

/** From the shortest to the whole request. `features` are the headers that change how its text is counted. */
export function prefixesOf(api: Api, model: string, features: string, asked: JsonObject): Prefix[] {
  const { [CODECS[api].metering.turnsField]: turns, ...fields } = asked;
  const settings = Object.fromEntries(Object.entries(fields).filter(([name]) => !LABELS.includes(name)));
  if (!Array.isArray(turns)) return [];

  const hash = createHash('sha256').update(JSON.stringify([api, model, features]));
  let bytes = 0;

  return [settings, ...(turns as unknown[])].map((part, count) => {
    const text = JSON.stringify(part, withoutMarkers);
    bytes += Buffer.byteLength(text);
    return { hash: hash.update(`${text}\n`).copy().digest('base64'), turns: count, bytes };
  });
}

/**
 * What an attempt's calls were billed. An agent sends its whole conversation again at every turn, and the part
 * that was counted before need not be taken at a token for each byte.
 */
export class CallHistory {
  /** Billed input and output, by the hash of the request. */
  private readonly billed = new Map<string, number>();

  remember(request: CountedRequest, usage: Usage): void {
    const whole = request.prefixes.at(-1);
    if (whole) this.billed.set(whole.hash, inputTokens(usage) + usage.output);
  }

  /** The most input tokens of a request that repeats an earlier one and adds to it. Infinity for any other. */
  mostInputTokens(request: CountedRequest): number {
    const shared = request.prefixes.findLast(({ hash }) => this.billed.has(hash));
    if (!shared) return Infinity;

    const { asked, api, hasTools } = request;
    const { metering } = CODECS[api];
    const turns = asked[metering.turnsField] as unknown[];
    const unbilled = metering.unbilledParts({
      ...asked,
      [metering.turnsField]: turns.slice(0, shared.turns),
    });
    if (!unbilled) return Infinity;

    const newBytes = bytesOf(asked) - shared.bytes + bytesOf(unbilled);
    const attachments = metering.attachments({ [metering.turnsField]: turns.slice(shared.turns) });
    return (this.billed.get(shared.hash) ?? Infinity) + mostInputTokens(newBytes, attachments, hasTools);
  }
}
