import { objectOf, textOf, type JsonObject } from '../../../base/json.js';
import type { MeterReading } from '../codec.js';

const dollars = (value: unknown) => (typeof value === 'number' && value > 0 ? value : 0);

/** Records what a reply says about its own price: the dollars charged, and its service tier, speed or region. */
export function observeCharge(reading: MeterReading, usage: JsonObject, ...service: unknown[]): void {
  // When the user brings their own upstream key, a router's `cost` is only its fee, so the upstream cost is added.
  const upstream = usage.is_byok === true ? objectOf(usage.cost_details).upstream_inference_cost : 0;
  const charged = dollars(objectOf(usage.cost).total_cost ?? usage.cost) + dollars(upstream);
  if (charged > 0) reading.chargedUsd = charged;

  const names = service.map((name) => textOf(name).toLowerCase()).filter((name) => name !== '');
  reading.service = [...new Set([...reading.service, ...names])];
}
