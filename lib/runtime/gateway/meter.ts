import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { objectOf, objectsOf, parseJson, type JsonObject } from '../../base/json.js';
import type { Api } from '../../domain/model.js';
import { inputTokens } from '../../domain/usage.js';
import { formatEvent } from '../models/apis/route.js';
import { CODECS } from '../models/apis/table.js';
import type { DetailedUsage, MeterReading } from '../models/codec.js';

/**
 * Reads a reply as it passes. It lets each whole event of a stream through at once, and holds the end back,
 * so that the call can be settled before the agent acts on it.
 */
export class Meter {
  readonly reading: MeterReading = {
    modelServed: null,
    toolsCalled: [],
    truncated: false,
    isEnding: false,
    counts: {},
    usage: null,
    service: [],
    chargedUsd: null,
    error: null,
  };
  /** All that the provider has sent. */
  received = '';
  /** Some of the model's output has come. */
  hasOutput = false;
  private passed = '';
  private held = '';
  private readonly decoder = new TextDecoder();
  private readonly parser = createParser({
    onEvent: (event) => this.takeEvent(event),
    // Providers send comments to keep a quiet connection open, and the agent needs them for the same reason.
    onComment: (comment) => this.pass(`: ${comment}\n\n`),
  });

  constructor(
    private readonly api: Api,
    private readonly request: JsonObject,
    readonly isStream: boolean,
  ) {}

  feed(chunk: Uint8Array): void {
    const text = this.decoder.decode(chunk, { stream: true });
    this.received += text;
    if (this.isStream) this.parser.feed(text);
  }

  /** Gives the text that can be passed to the agent now, and clears it. */
  take(): string {
    const { passed } = this;
    this.passed = '';
    return passed;
  }

  /** Called when the reply has ended. Gives all the text that has not been passed to the agent. */
  finish(): string {
    if (this.isStream) {
      this.parser.feed('\n\n');
      return this.passed + this.held;
    }

    // Gemini sends a list of chunks when a stream is asked for without server-sent events.
    for (const part of objectsOf([parseJson(this.received)].flat())) this.observe(part);
    return this.received;
  }

  /** The provider's final token counts, or null. Zero input counts as none: it is a placeholder that proxies send. */
  usage(): DetailedUsage | null {
    const { usage } = this.reading;
    return usage && inputTokens(usage) > 0 ? usage : null;
  }

  /** The provider answered 200 only to send an error, and billed no tokens. */
  isTurnedDown(): boolean {
    return Boolean(this.reading.error) && !this.hasOutput && this.usage() === null;
  }

  private takeEvent({ event, data }: EventSourceMessage): void {
    const parsed = objectOf(parseJson(data));
    this.observe(parsed);

    const { metering } = CODECS[this.api];
    this.reading.isEnding ||= data === '[DONE]';
    if (!metering.isUnasked?.(parsed, this.request)) this.pass(formatEvent({ event, data }));
  }

  private observe(event: JsonObject): void {
    const { metering } = CODECS[this.api];
    this.reading.error ??= event.object === 'error' ? event : event.error;
    this.hasOutput ||= metering.hasOutput(event);
    metering.observe(event, this.reading);
  }

  private pass(text: string): void {
    if (this.reading.isEnding || this.reading.error) this.held += text;
    else this.passed += text;
  }
}
