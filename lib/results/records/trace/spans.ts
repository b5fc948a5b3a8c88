import { chunk } from 'es-toolkit';
import { parseCellId } from '../../../domain/cell-id.js';
import type { Plan } from '../../../domain/plan.js';
import type { Row } from '../../../domain/row.js';
import { inputTokens } from '../../../domain/usage.js';
import type { StoredCall } from '../../../storage/runs/calls/format.js';
import type { Spend } from '../../../storage/runs/ledger.js';
import type { RunData, RunStore } from '../../../storage/runs/run-store.js';
import { contentAttributes, inputMessages, outputMessages } from './messages.js';
import type { Span } from './otlp.js';
import { providerNameOf } from './provider-names.js';

const READ_AHEAD = 16;
const CELL_SPAN = 'cell';

export type Period = Pick<Span, 'start' | 'end'>;

const traceOf = (plan: Plan, cell: string) => `${plan.id} ${plan.createdAt} ${cell}`;

function failureOf(call: StoredCall | null): { type: string; message: string } | null {
  if (!call) return { type: 'lost', message: 'The process that made this call died before it ended.' };
  return call.error === null ? null : { type: String(call.status ?? 'no_response'), message: call.error };
}

/** Usage and cost are taken from the ledger entry, so the trace always agrees with the ledger. */
function callSpan(plan: Plan, spend: Spend, call: StoredCall | null): Span {
  const { usage, model } = spend;
  const start = call?.startedAt ?? Date.parse(spend.at);
  const failure = failureOf(call);

  return {
    trace: traceOf(plan, spend.cell),
    id: `call ${spend.call}`,
    parent: CELL_SPAN,
    name: `chat ${model}`,
    kind: 'client',
    start,
    end: start + (call?.durationMs ?? 0),
    error: failure?.message ?? null,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': providerNameOf(plan.models, model),
      'gen_ai.request.model': model,
      'gen_ai.response.model': call?.modelServed,
      'gen_ai.usage.input_tokens': usage && inputTokens(usage),
      'gen_ai.usage.output_tokens': usage?.output,
      'gen_ai.usage.cache_read.input_tokens': usage?.cacheRead,
      'gen_ai.usage.cache_creation.input_tokens': usage?.cacheWrite,
      'http.response.status_code': call?.status,
      'http.request.resend_count': call?.retry,
      'error.type': failure?.type,
      'assay.cell': spend.cell,
      'assay.attempt': spend.attempt,
      'assay.purpose': spend.purpose,
      'assay.call': spend.call,
      'assay.cost_usd': spend.costUsd,
      'assay.estimated': spend.estimated,
      ...(call && contentAttributes(call)),
    },
  };
}

function cellSpan(plan: Plan, cell: string, period: Period, prompt: string, row: Row | undefined): Span {
  const { item, arm, agent, model, rep } = parseCellId(cell);
  const failure = row && row.outcome !== 'ok' ? row.outcome : null;

  return {
    trace: traceOf(plan, cell),
    id: CELL_SPAN,
    name: `invoke_agent ${agent}`,
    kind: 'internal',
    ...period,
    error: failure,
    attributes: {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': agent,
      'gen_ai.request.model': model,
      'gen_ai.input.messages': inputMessages([{ role: 'user', text: prompt }]),
      'gen_ai.output.messages': row?.answer ? outputMessages({ text: row.answer, toolCalls: [] }) : null,
      'error.type': failure,
      'assay.cell': cell,
      'assay.item': item,
      'assay.arm': arm,
      'assay.rep': rep,
      'assay.outcome': row?.outcome,
      'assay.score': row?.score,
    },
  };
}

/** A span for each of these lines of the ledger. Calls are read a few at a time, so that few bodies are in memory. */
export async function* callSpans(
  run: RunStore,
  plan: Plan,
  spend: Spend[],
): AsyncGenerator<{ span: Span; lostCall: number | null }> {
  const reader = run.callReader();

  for (const lines of chunk(spend, READ_AHEAD)) {
    const files = await Promise.all(lines.map((line) => reader.fetch(line.call)));

    for (const [index, line] of lines.entries()) {
      const file = files[index];
      const call = file ? await reader.restore(line.call, file) : null;
      yield { span: callSpan(plan, line, call), lostCall: call ? null : line.call };
    }
  }
}

/** The parent span of each cell that has a row or a call. `calls` says when each cell's calls were made. */
export function* cellSpans(
  { plan, rows }: RunData,
  calls: [cell: string, period: Period][],
): Generator<Span> {
  const periods = new Map<string, Period>();
  const extend = (cell: string, { start, end }: Period) => {
    const known = periods.get(cell) ?? { start, end };
    periods.set(cell, { start: Math.min(known.start, start), end: Math.max(known.end, end) });
  };

  for (const [cell, period] of calls) extend(cell, period);
  for (const { cell, finished_at: finishedAt, wall_s: seconds } of rows) {
    extend(cell, { start: Date.parse(finishedAt) - (seconds ?? 0) * 1000, end: Date.parse(finishedAt) });
  }

  const rowOf = new Map(rows.map((row) => [row.cell, row]));
  const promptOf = new Map(plan.items.map(({ id, prompt }) => [id, prompt]));
  for (const [cell, period] of periods) {
    yield cellSpan(plan, cell, period, promptOf.get(parseCellId(cell).item) ?? '', rowOf.get(cell));
  }
}
