import * as z from 'zod';
import { toUsd, type Nano } from '../../domain/money.js';
import { usageSchema } from '../../domain/usage.js';
import { Log } from '../store/log.js';
import type { Store } from '../store/store.js';

export const purposes = ['agent', 'baseline', 'judge', 'ingest'] as const;

const nano = z.number().int().nonnegative();
const stamp = { schema_version: z.literal(1), at: z.string() };

const spenderSchema = z.object({ cell: z.string(), attempt: z.number(), purpose: z.enum(purposes) });
/** Whom a call is charged to. Work that cells share is charged to the first cell that needs it, as attempt 0. */
export type Spender = z.infer<typeof spenderSchema>;

const reserveSchema = spenderSchema.extend({
  ...stamp,
  type: z.literal('reserve'),
  model: z.string(),
  nano,
  /** The call's worst case at the lowest output limit that it may be sent with. Set only when below the full one. */
  least: nano.optional(),
  /** The process that will settle it. */
  holder: z.string(),
  /** Lets its holder recognise it, when the write landed but its reply was lost. */
  ticket: z.string().optional(),
});
type Reserve = z.infer<typeof reserveSchema>;

/** Who makes a reservation, and for what. */
export type Reserver = Spender & Pick<Reserve, 'model' | 'holder' | 'least' | 'ticket'>;

const entrySchema = z.discriminatedUnion('type', [
  z.object({ ...stamp, type: z.literal('cap'), nano }),
  reserveSchema,
  z.object({
    ...stamp,
    type: z.literal('settle'),
    reservation: z.number(),
    nano,
    usage: usageSchema.nullable(),
  }),
]);
export type LedgerEntry = z.infer<typeof entrySchema>;

/** What one call cost. With no usage it is `estimated`, at its reservation. */
export interface Spend extends Spender {
  /** The number of its reservation, under which its bodies are stored. */
  call: number;
  at: string;
  model: string;
  costUsd: number;
  estimated: boolean;
  usage: z.infer<typeof usageSchema> | null;
  /** Set while its reservation is not settled. */
  open?: true;
}

const stamped = () => ({ schema_version: 1 as const, at: new Date().toISOString() });

function spendOf(call: number, reserve: Reserve, cost: Nano, usage: Spend['usage']): Spend {
  const { cell, attempt, purpose, model, at } = reserve;
  return { call, at, cell, attempt, purpose, model, costUsd: toUsd(cost), estimated: usage === null, usage };
}

/** The record of a run's cap, reservations and spend. No reservation is granted past the cap. */
export class Ledger {
  /** Null until one is set; nothing can be reserved before then. */
  cap: Nano | null = null;
  /** Settled spend and open reservations: the most that the provider can have billed. */
  committed: Nano = 0;
  settled: Nano = 0;
  /** The largest reservation that any call has needed, at the lowest output limit that it could be sent with. */
  largestNeed: Nano = 0;
  /** The judge's total cost. It is tracked here because rows do not include it. */
  judged: Nano = 0;
  readonly open = new Map<number, Reserve>();
  private readonly byAttempt = new Map<string, Nano>();
  private readonly byCell = new Map<string, Spend[]>();
  private readonly log: Log<LedgerEntry>;

  constructor(
    store: Store,
    prefix: string,
    private readonly onSpend?: (spend: Spend) => void,
  ) {
    this.log = new Log(store, prefix, entrySchema, (entry, number) => this.apply(entry, number));
  }

  refresh(): Promise<void> {
    return this.log.refresh();
  }

  /** Sets the cap, unless more than that is already committed. */
  async setCap(cap: Nano): Promise<boolean> {
    const isNeeded = () => cap !== this.cap && cap >= this.committed;
    await this.append(() => (isNeeded() ? { ...stamped(), type: 'cap', nano: cap } : null));
    return this.cap === cap;
  }

  /** The reservation's number, or null when it does not fit. */
  reserve(amount: Nano, reserver: Reserver): Promise<number | null> {
    const fits = () => this.cap !== null && this.committed + amount <= this.cap;
    return this.append(() => (fits() ? { ...stamped(), type: 'reserve', ...reserver, nano: amount } : null));
  }

  /** Replaces a reservation with the real cost. A null cost charges all of it. Settling twice changes nothing. */
  async settle(reservation: number, cost: Nano | null, usage: Spend['usage']): Promise<void> {
    await this.append(() => {
      const reserved = this.open.get(reservation);
      if (!reserved) return null;
      return { ...stamped(), type: 'settle', reservation, nano: cost ?? reserved.nano, usage };
    });
  }

  /** The agent's settled spend and open reservations in one attempt. */
  costOf(cell: string, attempt: number): Nano {
    return this.byAttempt.get(`${cell}/${attempt}`) ?? 0;
  }

  /** The calls of one cell, in the order in which `RunStore.spend` gives them. */
  spendOf(cell: string): Spend[] {
    return [...(this.byCell.get(cell) ?? []), ...this.unsettled().filter((line) => line.cell === cell)];
  }

  /** Open reservations, which count as spent. */
  unsettled(): Spend[] {
    return [...this.open].map(([call, reserve]) => ({
      ...spendOf(call, reserve, reserve.nano, null),
      open: true,
    }));
  }

  private async append(decide: () => LedgerEntry | null): Promise<number | null> {
    const number = await this.log.append(decide);
    if (number !== null) await this.log.packUpTo(number);
    return number;
  }

  private apply(entry: LedgerEntry, number: number): void {
    switch (entry.type) {
      case 'cap':
        this.cap = entry.nano;
        return;
      case 'reserve':
        this.open.set(number, entry);
        this.largestNeed = Math.max(this.largestNeed, entry.least ?? entry.nano);
        this.charge(entry, entry.nano);
        return;
      case 'settle': {
        const reserved = this.open.get(entry.reservation);
        if (!reserved) return;
        this.open.delete(entry.reservation);
        this.settled += entry.nano;
        this.charge(reserved, entry.nano - reserved.nano);
        this.record(spendOf(entry.reservation, reserved, entry.nano, entry.usage));
      }
    }
  }

  private record(spend: Spend): void {
    const lines = this.byCell.get(spend.cell) ?? [];
    this.byCell.set(spend.cell, lines);
    lines.push(spend);
    this.onSpend?.(spend);
  }

  private charge({ cell, attempt, purpose }: Spender, amount: Nano): void {
    this.committed += amount;
    if (purpose === 'judge') this.judged += amount;
    if (purpose === 'agent') this.byAttempt.set(`${cell}/${attempt}`, this.costOf(cell, attempt) + amount);
  }
}
