import { messageOf } from '../../base/input-error.js';
import type { Model } from '../../domain/model.js';
import { formatUsd, toNano, toUsd } from '../../domain/money.js';
import { CapReached, type SpendingAccount } from '../../domain/spending-account.js';
import { HOLDER } from '../../storage/runs/leases.js';
import { Ledger } from '../../storage/runs/ledger.js';
import type { Storage } from '../../storage/runs/run-store.js';
import { newRunId } from '../../storage/runs/runs.js';
import { ensureStateDir } from '../../storage/runs/state-dir.js';
import { callModel } from '../models/client.js';
import { isServedAs } from '../models/names.js';
import type { Gateway, GatewayOptions } from './contract.js';
import { openGateway } from './gateway.js';

export const ONE_WORD = 'Reply with the single word "ready".';
const MAX_OUTPUT_TOKENS = 64;
const TIMEOUT_MS = 60_000;

/** How a model answered one small call. */
export interface TestCall {
  /** `other`: it answered as a different model. `unmetered`: it gave no token counts. */
  status: 'ok' | 'other' | 'unmetered' | 'failed';
  model_served: string | null;
  seconds: number | null;
  /** What counts against the cap: the worst case, for a call with no token counts. */
  cost_usd: number;
  error: string | null;
}

/** Opens a new ledger in the project's store for test calls, since they belong to no run. */
export async function openTestCallLedger({ store, stateDir }: Storage, capUsd: number): Promise<Ledger> {
  await ensureStateDir(stateDir);
  const ledger = new Ledger(store, `roll-calls/${newRunId()}`);
  await ledger.setCap(toNano(capUsd));
  return ledger;
}

/** An account that refuses at once when a call does not fit. Its calls must run one at a time, so that waiting could not help. */
export function accountOver(ledger: Ledger): SpendingAccount {
  return {
    async reserve(worstCase, model) {
      const number = await ledger.reserve(worstCase, {
        cell: model,
        attempt: 1,
        purpose: 'agent',
        model,
        holder: HOLDER,
      });
      if (number !== null) return { settle: ({ cost, usage }) => ledger.settle(number, cost, usage) };
      throw new CapReached(
        `The call could cost ${formatUsd(toUsd(worstCase))}, which is over the cap. Raise --budget.`,
      );
    },
  };
}

/** Sends the test prompt through a gateway that it gets from `open`. Gives the error, or null if the model answered. */
export type Caller = (
  open: (options?: Partial<GatewayOptions>) => Promise<Gateway>,
  signal: AbortSignal,
) => Promise<string | null>;

function directly(model: Model): Caller {
  return async (open, signal) => {
    const gateway = await open();
    await callModel({
      api: model.apis[0] ?? 'openai-chat',
      baseUrl: gateway.baseUrl(gateway.port ?? 0),
      key: gateway.token,
      model: model.name,
      messages: [{ role: 'user', text: ONE_WORD }],
      signal,
    });
    return null;
  };
}

/** Asks a model for one word, through a gateway as a run would. */
export async function makeTestCall(
  model: Model,
  ledger: Ledger,
  env: NodeJS.ProcessEnv,
  caller = directly(model),
): Promise<TestCall> {
  const settings = { models: [model], maxOutputTokens: MAX_OUTPUT_TOKENS, account: accountOver(ledger), env };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let gateway: Gateway | undefined;

  const open = async (options?: Partial<GatewayOptions>) =>
    (gateway = await openGateway({ ...settings, ...options }));
  const failure = await caller(open, signal).catch((cause: unknown) =>
    signal.aborted ? 'It did not answer within a minute.' : messageOf(cause),
  );
  await gateway?.close();

  const error = gateway?.fault()?.message ?? failure;
  const call = gateway?.calls.at(-1);
  const spent = { cost_usd: toUsd(ledger.costOf(model.name, 1)), error };
  if (error !== null || !call) return { status: 'failed', model_served: null, seconds: null, ...spent };

  const isOther = call.modelServed !== null && !isServedAs(call.modelServed, model);
  const metered = call.usage ? 'ok' : 'unmetered';
  return {
    status: isOther ? 'other' : metered,
    model_served: call.modelServed,
    seconds: call.durationMs / 1000,
    ...spent,
  };
}
