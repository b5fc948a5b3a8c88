import { objectOf, textOf, type JsonObject } from '../../../base/json.js';
import type { MeterReading } from '../codec.js';

const dollars = (value: unknown) => (typeof value === 'number' && value > 0 ? value : 0);

/** Notes what a reply says of its own price: the dollars in its usage, and the names of its service. */
export function observeCharge(reading: MeterReading, usage: JsonObject, ...service: unknown[]): void {
  // On the user's own upstream key, a router's `cost` is only its fee.
  const upstream = usage.is_byok === true ? objectOf(usage.cost_details).upstream_inference_cost : 0;
  const charged = dollars(objectOf(usage.cost).total_cost ?? usage.cost) + dollars(upstream);
  if (charged > 0) reading.chargedUsd = charged;

  const names = service.map((name) => textOf(name).toLowerCase()).filter((name) => name !== '');
  reading.service = [...new Set([...reading.service, ...names])];
}
