import { listOf } from '../../base/input-error.js';
import type { Model } from '../../domain/model.js';
import type { ModelCall } from '../../domain/spending-account.js';
import { isFree } from '../models/price.js';
import { surchargeFor } from '../models/surcharges.js';
import type { GatewayFault } from './contract.js';
import type { Failure } from './try-result.js';

const whoServes = ({ name, provider }: Model) => `The provider "${provider?.name ?? name}"`;

/** Turns a failure that will not be retried into the fault that ends the attempt. */
export function faultOf({ kind, message, isOwn }: Failure, model: Model): GatewayFault {
  const who = whoServes(model);
  const { apiKeyEnv } = model.provider ?? {};
  const credential = apiKeyEnv ? `the key in ${apiKeyEnv}` : 'the credential';

  if (isOwn) return { kind: 'auth', message };
  if (kind === 'auth') return { kind, message: `${who} refused ${credential} (${message}).` };
  if (kind === 'quota')
    return { kind, message: `${who} says that the account's quota is used up (${message}).` };
  return { kind: 'provider', message: `${who} kept failing on "${model.name}" (${message}).` };
}

/**
 * The fault for a reply that was served at a dearer tier, speed or region than planned, or null. Reservations use the
 * plan's price, so the cap would not hold if calls went on.
 */
export function priceFault(service: string[], model: Model): GatewayFault | null {
  const dearer = isFree(model.price) ? null : surchargeFor(service, model.price);
  if (!dearer) return null;

  const quoted = dearer.names.map((name) => `"${name}"`);
  return {
    kind: 'price',
    message: `${whoServes(model)} served "${model.name}" as ${listOf(quoted)}, which costs more than the run's price. Change that default in your account before you resume. Or give the model a "price" at those rates, with "covers": [${quoted.join(', ')}], and start a new run: this one's prices are fixed.`,
  };
}

export function unpricedFault(name: string): GatewayFault {
  return {
    kind: 'price',
    message: `The agent called the model "${name}", which has no known price, so the cap could not hold. Give it a "price" under "models" in the configuration, and start a new run.`,
  };
}

export function cutByCap({ truncated, loweredLimit }: ModelCall): GatewayFault | null {
  if (!truncated || loweredLimit === undefined) return null;
  return {
    kind: 'cap',
    message: `The cap left room for only ${loweredLimit} output tokens, and the reply needed more.`,
  };
}
