import { memoize } from 'es-toolkit';
import { readDocument } from '../../base/document.js';
import { objectOf } from '../../base/json.js';
import { configSchema } from '../../domain/config.js';
import type { Model } from '../../domain/model.js';
import type { Gateway, GatewayOptions } from '../../runtime/gateway/contract.js';
import { openGateway } from '../../runtime/gateway/gateway.js';
import { hasWrittenHeaders, withWrittenHeaders } from '../../runtime/models/providers/headers.js';
import { besideModel } from '../../runtime/models/secondary.js';
import type { Spender } from '../../storage/runs/ledger.js';
import type { Cell } from './open-run.js';

interface Charge {
  spender: Omit<Spender, 'cell'>;
  /** Throws when the spender may no longer spend, as when its attempt has been superseded. */
  guard?: () => Promise<void>;
}

/** The gateway's environment. A plan stores no header values, so literal ones are read from the configuration. */
async function environmentFor({ configFile }: Cell['plan'], models: Model[]) {
  if (!configFile || !models.some(({ provider }) => hasWrittenHeaders(provider))) return process.env;

  // Without the file, the first call says which header is missing and how to set it.
  const document = await readDocument(configFile).catch(() => null);
  const providers = configSchema.shape.providers.safeParse(objectOf(document?.value).providers).data;
  return withWrittenHeaders(providers ?? {}, process.env);
}

/** A gateway to one of the plan's models, whose calls are charged to `cell` under the run's cap. A native agent may call other models too. */
export async function gatewayFor(
  cell: Pick<Cell, 'plan' | 'budget' | 'id'>,
  model: string,
  charge: Charge,
  options: Partial<GatewayOptions> = {},
  isNative = false,
): Promise<Gateway> {
  const { plan } = cell;
  const planned = plan.models[model];
  const others =
    isNative && planned?.provider ? Object.values({ ...plan.secondaryModels, ...plan.models }) : [];
  const models = planned ? [planned, ...others.filter(({ provider }) => provider)] : [];

  return openGateway({
    models,
    findOther: isNative && planned ? memoize((name: string) => besideModel(planned, name)) : undefined,
    maxOutputTokens: cell.plan.maxOutputTokens,
    account: cell.budget.account({ cell: cell.id, ...charge.spender }, charge.guard),
    env: await environmentFor(plan, models),
    ...options,
  });
}
