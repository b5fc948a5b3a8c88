import type { JsonObject } from '../../base/json.js';
import type { Api, Model } from '../../domain/model.js';
import { CODECS } from '../models/apis/table.js';
import { kindOf } from '../models/providers/table.js';
import { vendorOf } from '../models/providers/vendors.js';

/** The base URLs of servers that stand in for a vendor, and have refused its `service_tier`. */
const tierless = new Set<string>();

/** The field that asks for the listed price, since an account's own default may be a dearer tier. */
export function tierField(asked: JsonObject, api: Api, { name, provider, price }: Model): JsonObject {
  const { defaultTier } = CODECS[api].metering;
  const isLeftOpen = (asked.service_tier ?? 'auto') === 'auto' && !price.covers?.includes('priority');
  const isVendors = vendorOf(name)?.apis.includes(api) && kindOf(provider).takesTier;

  return defaultTier && provider && isLeftOpen && isVendors && !tierless.has(provider.baseUrl)
    ? { service_tier: defaultTier }
    : {};
}

/** Whether a complaint is about that field. If so, the provider is not asked for a tier again. */
export function learnsOfNoTier({ provider }: Model, complaint: string): boolean {
  if (!provider || !complaint.includes('service_tier')) return false;

  tierless.add(provider.baseUrl);
  return true;
}
