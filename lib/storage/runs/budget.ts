import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatUsd, toUsd, type Nano } from '../../domain/money.js';
import {
  CapReached,
  type CostBounds,
  type ModelCall,
  type Reservation,
  type SpendingAccount,
} from '../../domain/spending-account.js';
import type { CallWriter } from './calls/writer.js';
import { keepTrying } from './keep-trying.js';
import { HOLDER, type Leases } from './leases.js';
import type { Reserver, Spender } from './ledger.js';
import type { RunStore } from './run-store.js';
import { WaitNotice } from './waiting.js';

const POLL_MS = 20;
const NO_TOKENS = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

/** Makes this process's reservations under a run's cap. Calls that do not fit wait, and the oldest cell goes first. */
export class Budget {
  private readonly waiting = new Set<{ since: number }>();
  /**
   * Calls whose settlement could not be stored, by reservation number. They are settled before the next reservation,
   * because other calls may be waiting for the money that they hold.
   */
  private readonly unsettled = new Map<number, ModelCall>();
  /** The tickets of reservations whose write threw. It may have landed all the same, but no call was sent on it. */
  private readonly abandoned = new Set<string>();
  private readonly notice: WaitNotice;

  constructor(
    private readonly run: RunStore,
    private readonly leases: Leases,
  ) {
    this.notice = new WaitNotice(run);
  }

  /** `guard` is called before each reservation, and throws when the spender may no longer spend. */
  account(spender: Spender, guard?: () => Promise<void>): SpendingAccount {
    const since = performance.now();
    const calls = this.run.callWriter();

    return {
      reserve: (worstCase, model, signal, least = worstCase) => {
        const reserver = { ...spender, model, holder: HOLDER, least: least < worstCase ? least : undefined };
        const reserve = async (amount: Nano) => {
          await guard?.();
          await this.settleLate();
          const number = await this.write(amount, reserver);
          const partial = amount < worstCase ? amount : undefined;
          return number === null ? null : this.reservation(number, calls, partial);
        };
        return this.leases.hold(() => this.inTurn({ since }, { worstCase, least }, reserve, signal));
      },
    };
  }

  private async inTurn(
    place: { since: number },
    need: CostBounds,
    reserve: (amount: Nano) => Promise<Reservation | null>,
    signal: AbortSignal,
  ): Promise<Reservation> {
    const askedAt = Date.now();

    try {
      for (;;) {
        signal.throwIfAborted();

        if (![...this.waiting].some(({ since }) => since < place.since)) {
          const reservation = (await reserve(need.worstCase)) ?? (await this.reserveRest(need, reserve));
          if (reservation) return reservation;
        }

        this.waiting.add(place);
        this.notice.waitingSince(askedAt);
        await sleep(POLL_MS);
      }
    } finally {
      this.waiting.delete(place);
    }
  }

  /**
   * For a call whose worst case does not fit: reserves what is left, once no call in flight can release more. Null
   * while it should wait. Throws `CapReached` when even `least` can never fit.
   */
  private async reserveRest(
    { worstCase, least }: CostBounds,
    reserve: (amount: Nano) => Promise<Reservation | null>,
  ): Promise<Reservation | null> {
    const { cap, committed } = this.run.ledger;
    const left = (cap ?? -1) - committed;
    const returnable = await this.returnable();

    if (left + returnable < least) throw this.refusal(least);
    return returnable === 0 ? reserve(Math.min(left, worstCase)) : null;
  }

  private async write(amount: Nano, reserver: Reserver): Promise<number | null> {
    const ticket = randomBytes(6).toString('hex');

    try {
      return await this.run.ledger.reserve(amount, { ...reserver, ticket });
    } catch (error) {
      this.abandoned.add(ticket);
      this.settleOnceStoreIsBack();
      throw error;
    }
  }

  /** Other processes wait for this one's money for as long as it lives, and it may never make another call. */
  private settleOnceStoreIsBack(): void {
    keepTrying(async () => {
      await this.run.ledger.refresh();
      await this.settleLate();
    });
  }

  private async settleLate(): Promise<void> {
    for (const [number, { ticket = '' }] of [...this.run.ledger.open]) {
      if (this.abandoned.has(ticket)) await this.run.ledger.settle(number, 0, NO_TOKENS);
    }

    for (const [number, { cost, usage }] of this.unsettled) {
      await this.run.ledger.settle(number, cost, usage);
      this.unsettled.delete(number);
    }
  }

  /** The most that settlements can still release: the reservations of calls in flight in live processes. */
  private async returnable(): Promise<Nano> {
    let sum = 0;

    for (const [number, { holder, nano }] of [...this.run.ledger.open]) {
      if (!this.unsettled.has(number) && (await this.leases.isAlive(holder))) sum += nano;
    }
    return sum;
  }

  private refusal(amount: Nano): CapReached {
    const { cap, committed } = this.run.ledger;
    const left = formatUsd(toUsd(Math.max(0, (cap ?? 0) - committed)));
    const worstCase = formatUsd(toUsd(amount));
    return new CapReached(`The next call could cost ${worstCase}, and ${left} is left under the cap.`);
  }

  private reservation(number: number, calls: CallWriter, partial?: Nano): Reservation {
    return {
      partial,
      settle: async (call, exchange) => {
        try {
          await Promise.all([
            this.run.ledger.settle(number, call.cost, call.usage),
            calls.save(number, call, exchange),
          ]);
        } catch (error) {
          this.unsettled.set(number, call);
          this.settleOnceStoreIsBack();
          throw error;
        }
      },
    };
  }
}
