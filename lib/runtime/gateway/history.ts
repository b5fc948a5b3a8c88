import { createHash } from 'node:crypto';
import { isObject, objectOf, type JsonObject } from '../../base/json.js';
import type { Api } from '../../domain/model.js';
import { inputTokens, type Usage } from '../../domain/usage.js';
import { CODECS } from '../models/apis/table.js';
import { mostInputTokens } from './bound.js';

/** A request as the agent wrote it, with what `CallHistory` needs to match it to earlier ones. */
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

/**
 * Metadata fields, which are left out of the hash. They are not part of the prompt, and Codex changes one every turn.
 */
const METADATA_FIELDS = ['metadata', 'client_metadata'];

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/**
 * A `JSON.stringify` replacer that removes cache markers, so that a repeated turn gets the same hash. Agents move the
 * markers at every turn, and wrap plain text in a block to mark it, so a lone text block is unwrapped too.
 */
function withoutMarkers(key: string, value: unknown): unknown {
  if (key === 'cache_control' && objectOf(value).type === 'ephemeral') return undefined;

  const [only, ...others] = key === 'content' && Array.isArray(value) ? (value as unknown[]) : [];
  if (!isObject(only) || others.length > 0) return value;

  const { type, text, cache_control: marker, ...rest } = only;
  return type === 'text' && typeof text === 'string' && Object.keys(rest).length === 0 ? text : value;
}

/** Every prefix of a request, shortest first. `features` are the headers that change how its tokens are counted. */
export function prefixesOf(api: Api, model: string, features: string, asked: JsonObject): Prefix[] {
  const { [CODECS[api].metering.turnsField]: turns, ...fields } = asked;
  const settings = Object.fromEntries(
    Object.entries(fields).filter(([name]) => !METADATA_FIELDS.includes(name)),
  );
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
 * The tokens billed for an attempt's calls, kept to tighten the worst case of later ones. An agent resends its whole
 * conversation at every turn, and the repeated part can be bounded by its earlier count instead of one token a byte.
 */
export class CallHistory {
  /** Billed input and output, by the hash of the request. */
  private readonly billed = new Map<string, number>();

  remember(request: CountedRequest, usage: Usage): void {
    const whole = request.prefixes.at(-1);
    if (whole) this.billed.set(whole.hash, inputTokens(usage) + usage.output);
  }

  /** An upper bound on the input tokens of a request that extends an earlier one. Infinity for any other request. */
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
