import type { Provider } from '../../domain/model.js';
import { fromVendor } from '../../runtime/models/candidates.js';
import { listPrice } from '../../runtime/models/price-list.js';
import { refuseIfUnauthorised } from '../../runtime/models/probe/access.js';
import { ProviderProbe } from '../../runtime/models/probe/asking.js';
import { isShutDown, listModels, type ListedModel } from '../../runtime/models/probe/listing.js';
import type { Vendor } from '../../runtime/models/providers/vendors.js';

/** `claude-sonnet-4-5-20250929` is 4.5, and `gemini-3-flash` is 3. */
function versionOf({ id }: ListedModel): number {
  const [, major = '0', minor = '0'] = /(\d+)(?:[.-](\d{1,2})(?!\d))?/.exec(id) ?? [];
  return Number(major) + Number(minor) / 100;
}

async function listedBy(provider: Provider, env: NodeJS.ProcessEnv): Promise<ListedModel[]> {
  const { answer, models } = await listModels(new ProviderProbe(provider, env), provider.api);
  refuseIfUnauthorised(provider, answer);
  return models ?? [];
}

/**
 * The newest model that the vendor lists and that has a known price, preferring its mid-priced line. Null when there is
 * none. Throws an `InputError` when the vendor is unreachable or rejects the key.
 */
export async function newestListed(vendor: Vendor, env: NodeJS.ProcessEnv): Promise<string | null> {
  const provider = fromVendor(vendor, vendor.starter.fallback, { env, login: false }).provider();
  if (!URL.canParse(provider.baseUrl)) return null;

  const isOfLine = ({ id }: ListedModel) => Number(vendor.starter.line.test(id));
  const isRetiring = ({ shutdownDate }: ListedModel) => Number(shutdownDate !== null);
  const isPreview = ({ id }: ListedModel) => Number(id.includes('preview'));

  const candidates = (await listedBy(provider, env))
    .filter((model) => vendor.models.test(model.id) && !isShutDown(model))
    .sort(
      (a, b) =>
        isOfLine(b) - isOfLine(a) ||
        isRetiring(a) - isRetiring(b) ||
        versionOf(b) - versionOf(a) ||
        isPreview(a) - isPreview(b),
    );

  for (const { id } of candidates) {
    if (await listPrice([id], provider)) return id;
  }
  return null;
}
