import { isEqual } from 'es-toolkit';
import { InputError } from '../../base/input-error.js';
import type { Attempt } from '../../domain/attempt.js';
import { awaitsJudge } from '../../domain/behaviour.js';
import type { Item } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import { graderVersionOf, type Row } from '../../domain/row.js';
import type { OpenRun } from '../../engine/cell/open-run.js';
import { graderFor, isOutdated, sourceOf } from '../../sources/table.js';
import type { Spend } from '../../storage/runs/ledger.js';
import { backfill, lacksTokens } from './backfill.js';
import { reobserve } from './behaviours.js';
import {
  isJudged,
  lastAttempt,
  storedAnswer,
  withJudge,
  withoutSpending,
  type JudgeLimits,
  type StoredAnswer,
} from './regrade-row.js';

export interface RevisionOptions {
  dryRun?: boolean;
  rejudge?: boolean;
  /** Limits `rejudge` to the answers that have no verdict. */
  pending?: boolean;
  backfill?: boolean;
}

export interface RevisionInput {
  /** Its plan has the corrected keys and the judge to ask. */
  open: OpenRun;
  /** The plan and its items as they were. */
  before: Plan;
  earlier: ReadonlyMap<string, Item>;
  /** The items that keep their keys and their verdicts. Only an outdated grade of theirs is made again. */
  held: ReadonlySet<string>;
  /** The stored verdicts are another judge's, or have another number of samples. */
  hasNewJudge: boolean;
  spend: readonly Spend[];
  signal: AbortSignal;
}

/** Works out each cell's new row, and counts the work. A dry run does the free steps, and only counts the paid ones. */
export class RowRegrader {
  readonly counts = { regraded: 0, judged: 0, backfilled: 0, behaviours_changed: 0 };
  /** The cap refused a call. */
  halted = false;
  /** Why the judge last could not be asked. */
  judgeFault: string | null = null;
  /** Set once a provider has charged more than the plan's price. No later cell starts, since the cap would not hold. */
  private overcharge: InputError | undefined;

  constructor(
    private readonly input: RevisionInput,
    private readonly options: RevisionOptions,
  ) {}

  async revise(stored: Row): Promise<Row> {
    if (this.overcharge) throw this.overcharge;

    const { open, spend, signal } = this.input;
    const attempt = await lastAttempt(open, stored);
    const graded = await this.regrade(await this.observe(stored, attempt), attempt);
    const row = awaitsJudge(graded) ? { ...graded, judge_pending: true } : graded;
    if (!this.options.backfill || !lacksTokens(open, row)) return row;

    const filled = this.options.dryRun ? row : await backfill(open, row, spend, signal);
    if (this.options.dryRun || filled.baseline_in_tokens !== null) this.counts.backfilled++;
    return filled;
  }

  private async observe(stored: Row, attempt: Attempt | null): Promise<Row> {
    const { open, before, earlier, signal } = this.input;
    const { rejudge, pending, dryRun = false } = this.options;
    const was = earlier.get(stored.id);
    if (!was || sourceOf(before).traits.answeredElsewhere) return stored;

    const asks = !rejudge ? 'none' : pending ? 'pending' : 'all';
    const request = { open, before, was, attempt, asks, dryRun, signal } as const;
    const { row, isJudged: wasJudged, ...limits } = await reobserve(stored, request);
    this.checkLimits(limits);
    if (wasJudged) this.counts.judged++;
    if (!isEqual(row.behaviours, stored.behaviours)) this.counts.behaviours_changed++;

    // From here on, the flag says only whether the grade itself waits.
    const isGraded = graderFor(was).judging(was) === 'never' || row.judge_score !== null;
    return awaitsJudge(stored) && isGraded ? { ...row, judge_pending: false } : row;
  }

  private async regrade(row: Row, attempt: Attempt | null): Promise<Row> {
    const { open, earlier, held, signal } = this.input;
    const was = earlier.get(row.id);
    const answer = was && storedAnswer(open, row, was, attempt);
    if (!answer || (held.has(row.id) && !isOutdated(graderVersionOf(row), was))) return row;

    this.counts.regraded++;
    const regraded = await withoutSpending(open, answer, signal);
    const isAsked = this.options.rejudge && (!this.options.pending || regraded.judge_pending);
    return isAsked && !held.has(row.id) && isJudged(open, answer) ? this.rejudge(answer, regraded) : regraded;
  }

  private async rejudge(answer: StoredAnswer, regraded: Row): Promise<Row> {
    const { open, hasNewJudge, signal } = this.input;
    if (this.options.dryRun) {
      this.counts.judged++;
      return regraded;
    }

    const { row, ...limits } = await withJudge(open, answer, signal);
    this.checkLimits(limits);
    if (row.judge_score !== null) this.counts.judged++;

    // If the same judge gives no verdict this time, keep its earlier one.
    return row.judge_pending && !regraded.judge_pending && !hasNewJudge ? regraded : row;
  }

  private checkLimits({ halted = false, overcharged, judgeFault }: JudgeLimits): void {
    this.judgeFault = judgeFault?.message ?? this.judgeFault;
    this.halted ||= halted;
    if (!overcharged) return;

    this.overcharge = new InputError(overcharged);
    throw this.overcharge;
  }
}
