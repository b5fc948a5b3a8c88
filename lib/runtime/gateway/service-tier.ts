import type { JsonObject } from '../../base/json.js';
import type { Api, Model } from '../../domain/model.js';
import { CODECS } from '../models/apis/table.js';
import { kindOf } from '../models/providers/table.js';
import { vendorOf } from '../models/providers/vendors.js';

/** The base URLs of vendor-compatible servers that have rejected the `service_tier` field. */
const tierless = new Set<string>();

/**
 * The `service_tier` field to add, if any. It asks for the list price, since an account may default to a dearer tier.
 */
export function tierField(asked: JsonObject, api: Api, { name, provider, price }: Model): JsonObject {
  const { defaultTier } = CODECS[api].metering;
  const isLeftOpen = (asked.service_tier ?? 'auto') === 'auto' && !price.covers?.includes('priority');
  const isVendors = vendorOf(name)?.apis.includes(api) && kindOf(provider).takesTier;

  return defaultTier && provider && isLeftOpen && isVendors && !tierless.has(provider.baseUrl)
    ? { service_tier: defaultTier }
    : {};
}

/** Whether a provider's error is about `service_tier`. If so, the field is not sent to that provider again. */
export function recordTierRejection({ provider }: Model, complaint: string): boolean {
  if (!provider || !complaint.includes('service_tier')) return false;

  tierless.add(provider.baseUrl);
  return true;
}
