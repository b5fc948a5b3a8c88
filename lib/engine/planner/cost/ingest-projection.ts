import { sumUsd } from '../../../domain/money.js';
import type { Plan } from '../../../domain/plan.js';
import { listIngests } from '../../../runtime/backends/ingests.js';
import { isFree } from '../../../runtime/models/price.js';
import { corpusBytes } from '../../../sources/datasets/details.js';
import type { Storage } from '../../../storage/runs/run-store.js';
import { findTree } from '../../../storage/runs/trees.js';

export interface IngestProjection {
  /** Counts of the indexes whose build calls a model: those still to build, and those already built. */
  toBuild: number;
  reused: number;
  /** Null when this backend has never finished an ingest with its model. */
  usd: number | null;
}

/** Projects the cost of the remaining ingests, at the cost per byte of the backend's latest with the same model. */
export async function projectIngest(storage: Storage, plan: Plan): Promise<IngestProjection> {
  const indexes = (plan.provenance?.indexes ?? []).filter(({ backend }) => plan.backends[backend]?.model);
  const earlier = indexes.length > 0 ? await listIngests(storage.store) : [];
  const amounts: (number | null)[] = [];

  for (const { id, backend, subject } of indexes) {
    if (await findTree(storage, id)) continue;

    const model = plan.models[plan.backends[backend]?.model ?? ''];
    const latest = earlier.findLast((ingest) => ingest.backend === backend && ingest.model === model?.name);
    const bytes = corpusBytes(plan.source, subject);

    if (!model || isFree(model.price)) amounts.push(0);
    else if (latest?.bytes && bytes !== null) amounts.push((latest.usage.cost_usd * bytes) / latest.bytes);
    else amounts.push(latest?.bytes === bytes ? latest.usage.cost_usd : null);
  }

  const known = amounts.filter((amount) => amount !== null);
  return {
    toBuild: amounts.length,
    reused: indexes.length - amounts.length,
    usd: known.length === amounts.length ? sumUsd(known) : null,
  };
}
