import type { Spender } from '../budget/ledger.js';
import type { Gateway, GatewayOptions } from '../gateway/contract.js';
import { openGateway } from '../gateway/gateway.js';
import type { Cell } from './open-run.js';

interface Charge {
  spender: Omit<Spender, 'cell'>;
  /** Throws when the spender has lost its right to spend. */
  guard?: () => Promise<void>;
}

/** A gateway to one of the plan's models, whose calls are charged to `cell` under the run's cap. */
export function gatewayFor(
  cell: Pick<Cell, 'plan' | 'bank' | 'id'>,
  model: string,
  charge: Charge,
  options: Partial<GatewayOptions> = {},
): Promise<Gateway> {
  const planned = cell.plan.models[model];

  return openGateway({
    models: planned ? [planned] : [],
    maxOutputTokens: cell.plan.maxOutputTokens,
    purse: cell.bank.purse({ cell: cell.id, ...charge.spender }, charge.guard),
    env: process.env,
    ...options,
  });
}
