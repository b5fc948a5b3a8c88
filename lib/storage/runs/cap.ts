import { InputError } from '../../base/input-error.js';
import { CAP_RANGE, formatUsd, isCap, toNano, toUsd } from '../../domain/money.js';
import type { RunStore } from './run-store.js';

export const DEFAULT_CAP_USD = 100;
/** A run under the default cap warns when its spend passes this. */
export const WARN_AT_USD = 30;

export const CAP_VARIABLES = ['ASSAY_BUDGET_CAP', 'MEOWKIT_BUDGET_CAP'];

/** The cap that the user asked for, by flag or by variable. */
export function requestedCap(budget: number | undefined, env: NodeJS.ProcessEnv): number | undefined {
  const name = CAP_VARIABLES.find((variable) => env[variable]?.trim());
  if (budget !== undefined || name === undefined) return budget;

  const usd = Number(env[name]);
  if (isCap(usd)) return usd;
  throw new InputError(`${name} is "${env[name] ?? ''}". ${CAP_RANGE} Set it to one, such as 5 or 0.25.`);
}

export async function setCap(run: RunStore, usd: number): Promise<void> {
  if (!isCap(usd)) throw new InputError(CAP_RANGE);

  await run.ledger.refresh();
  if (await run.ledger.setCap(toNano(usd))) return;

  const spent = formatUsd(toUsd(run.ledger.committed));
  throw new InputError(
    `Run ${run.id} has used ${spent}, so its cap cannot be ${formatUsd(usd)}. Give a higher one.`,
  );
}
