/** A cell's transcript while its agent works. It is made from the model calls, which the gateway stores as they end. */
import pLimit from 'p-limit';
import { counted } from '../../base/wording.js';
import { formatUsd, sumUsd } from '../../domain/money.js';
import { pageStep, unfinishedCellPage } from '../../results/report/page/cell-page.js';
import type { CellPage, PageStep } from '../../results/report/page/data.js';
import { CallWatch } from '../../runtime/agents/watch/calls.js';
import type { CallReader } from '../../storage/runs/calls/reader.js';
import type { Spend } from '../../storage/runs/ledger.js';
import type { FollowedRun } from './followed-run.js';

const MOST_KEPT = 12;

class LiveTranscript {
  private readonly watch = new CallWatch(undefined);
  private readonly read = new Set<number>();
  private readonly inTurn = pLimit(1);

  constructor(private readonly reader: CallReader) {}

  steps(calls: Spend[]): Promise<PageStep[]> {
    return this.inTurn(async () => {
      for (const { call: number } of calls.filter(({ call }) => !this.read.has(call))) {
        const call = await this.reader.read(number);
        if (!call) continue;
        this.read.add(number);
        this.watch.onCall(call, call);
      }

      const { conversations } = this.watch;
      // A call whose result the model has not been sent yet reads as an error with no text.
      return conversations
        .weave(conversations.ownTranscript())
        .map(pageStep)
        .map((step) =>
          step.status === 'error' && step.output === '' ? { ...step, status: 'running' } : step,
        );
    });
  }
}

export class LiveCells {
  private readonly kept = new Map<string, LiveTranscript>();

  async page(followed: FollowedRun, cell: string, isRunning: boolean): Promise<CellPage> {
    const { run, plan, ledger, state } = followed;
    const all = ledger.spendOf(cell).filter(({ purpose }) => purpose === 'agent');
    const attempt = all.reduce((latest, call) => Math.max(latest, call.attempt), 0);
    const calls = all
      .filter((call) => call.attempt === attempt && !call.open)
      .sort((a, b) => a.call - b.call);

    const key = JSON.stringify([run.id, plan.createdAt, cell, attempt]);
    const transcript = this.kept.get(key) ?? new LiveTranscript(run.callReader());
    this.kept.set(key, transcript);
    for (const old of [...this.kept.keys()].slice(0, -MOST_KEPT)) this.kept.delete(old);

    const spent = formatUsd(sumUsd(calls.map(({ costUsd }) => costUsd)));
    const facts: CellPage['facts'] =
      calls.length > 0 ? [['So far', `${counted(calls.length, 'model call')}, ${spent}`]] : [];
    const idle = calls.length > 0 ? 'interrupted' : 'not started';
    return unfinishedCellPage(
      isRunning ? 'running' : idle,
      state.status === 'running',
      facts,
      await transcript.steps(calls),
    );
  }
}
