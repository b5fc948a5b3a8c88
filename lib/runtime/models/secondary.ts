import type { Model } from '../../domain/model.js';
import { listPrice } from './price-list.js';

/** Another model at the provider of `main`, at its own list price. Null when it has none. */
export async function besideModel(main: Model, name: string): Promise<Model | null> {
  const { provider, apis } = main;
  if (!provider) return { ...main, name };

  const priced = await listPrice([name], provider);
  return priced && { name, provider, apis, ...priced };
}
