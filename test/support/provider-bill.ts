import type { Price } from '../../lib/domain/model.js';
import type { DetailedUsage } from '../../lib/runtime/models/codec.js';

/** What a scripted provider has charged. It shares no arithmetic with the gateway, which it exists to check. */
export class Bill {
  calls = 0;
  input = 0;
  cacheRead = 0;
  cacheWrite = 0;
  output = 0;
  /** Millionths of a millionth of a dollar, so that the sum is exact. */
  private pico = 0n;

  constructor(private readonly price: Price) {}

  get usd(): number {
    return Number(this.pico) / 1e12;
  }

  /** Input in every bucket. */
  get inputTokens(): number {
    return this.input + this.cacheRead + this.cacheWrite;
  }

  charge({ input, cacheRead, cacheWrite, cacheWrite1h = 0, output }: DetailedUsage): void {
    const reached = (this.price.tiers ?? []).filter((tier) => input + cacheRead + cacheWrite > tier.above);
    const rates = reached.sort((a, b) => b.above - a.above)[0] ?? this.price;
    const writeRate = rates.cacheWrite ?? rates.input;
    const lines = [
      [input, rates.input],
      [cacheRead, rates.cacheRead ?? rates.input],
      [cacheWrite - cacheWrite1h, writeRate],
      [cacheWrite1h, rates.cacheWrite1h ?? Math.max(writeRate, 2 * rates.input)],
      [output, rates.output],
    ] as const;

    for (const [tokens, rate] of lines) this.pico += BigInt(tokens) * BigInt(Math.round(rate * 1e6));
    this.calls += 1;
    this.input += input;
    this.cacheRead += cacheRead;
    this.cacheWrite += cacheWrite;
    this.output += output;
  }
}
