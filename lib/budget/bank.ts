import { setTimeout as sleep } from 'node:timers/promises';
import { HOLDER, type Leases } from '../store/leases.js';
import type { RunStore } from '../store/run-store.js';
import type { Spender } from './ledger.js';
import { formatUsd, toUsd, type Nano } from './money.js';
import { CapReached, type ModelCall, type Purse, type Reservation } from './purse.js';

const POLL_MS = 20;

/** Hands out a run's money in this process. A call that does not fit waits, oldest cell first. */
export class Bank {
  private readonly waiting = new Set<{ since: number }>();
  /** This process's calls that the store could not take, by reservation. Others wait for their money. */
  private readonly unsettled = new Map<number, ModelCall>();

  constructor(
    private readonly run: RunStore,
    private readonly leases: Leases,
  ) {}

  /** `guard` is asked before each reservation, and throws when the spender has lost its right to spend. */
  purse(spender: Spender, guard?: () => Promise<void>): Purse {
    const since = performance.now();

    return {
      reserve: async (worstCase, model, signal) => {
        const reserve = async () => {
          await guard?.();
          await this.settleLate();
          return this.run.ledger.reserve(worstCase, { ...spender, model, holder: HOLDER });
        };
        return this.reservation(
          await this.leases.hold(() => this.inTurn({ since }, worstCase, reserve, signal)),
        );
      },
    };
  }

  private async inTurn(
    place: { since: number },
    amount: Nano,
    reserve: () => Promise<number | null>,
    signal: AbortSignal,
  ) {
    try {
      for (;;) {
        signal.throwIfAborted();

        if (![...this.waiting].some(({ since }) => since < place.since)) {
          const number = await reserve();
          if (number !== null) return number;
          if (await this.isHopeless(amount)) throw this.refusal(amount);
        }

        this.waiting.add(place);
        await sleep(POLL_MS);
      }
    } finally {
      this.waiting.delete(place);
    }
  }

  private async settleLate(): Promise<void> {
    for (const [number, { cost, usage }] of this.unsettled) {
      await this.run.ledger.settle(number, cost, usage);
      this.unsettled.delete(number);
    }
  }

  /** Whether `amount` would not fit even if every call that is under way came back free. */
  private async isHopeless(amount: Nano): Promise<boolean> {
    const { ledger } = this.run;
    const { committed, cap } = ledger;
    let returnable = 0;

    for (const [number, { holder, nano }] of [...ledger.open]) {
      if (!this.unsettled.has(number) && (await this.leases.isAlive(holder))) returnable += nano;
    }
    return committed - returnable + amount > (cap ?? -1);
  }

  private refusal(amount: Nano): CapReached {
    const { cap, committed } = this.run.ledger;
    const left = formatUsd(toUsd(Math.max(0, (cap ?? 0) - committed)));
    const worstCase = formatUsd(toUsd(amount));
    return new CapReached(`The next call could cost ${worstCase}, and ${left} is left under the cap.`);
  }

  private reservation(number: number): Reservation {
    return {
      settle: async (call, exchange) => {
        try {
          await Promise.all([
            this.run.ledger.settle(number, call.cost, call.usage),
            this.run.saveCall(number, call, exchange),
          ]);
        } catch (error) {
          this.unsettled.set(number, call);
          throw error;
        }
      },
    };
  }
}
