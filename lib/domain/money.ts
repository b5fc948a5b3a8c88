/** Money is counted in whole billionths of a dollar, which is exact up to nine million dollars. */
export type Nano = number;

const NANO_PER_USD = 1e9;

export const MAX_CAP_USD = 1_000_000;
export const CAP_RANGE = `A cap is dollars, from 0 to ${MAX_CAP_USD}.`;

export function isCap(usd: unknown): boolean {
  return typeof usd === 'number' && usd >= 0 && usd <= MAX_CAP_USD;
}

export function toNano(usd: number): Nano {
  return Math.round(usd * NANO_PER_USD);
}

export function toUsd(nano: Nano): number {
  return nano / NANO_PER_USD;
}

export function sumUsd(amounts: readonly number[]): number {
  return toUsd(amounts.reduce((total, usd) => total + toNano(usd), 0));
}

/** Two decimal places, or four for an amount under a dollar that two would round. */
export function formatUsd(usd: number): string {
  const isFine = usd < 1 && usd.toFixed(4) !== `${usd.toFixed(2)}00`;
  return `$${usd.toFixed(isFine ? 4 : 2)}`;
}
