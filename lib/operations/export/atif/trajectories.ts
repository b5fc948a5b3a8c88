import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sumBy } from 'es-toolkit';
import { isObject } from '../../../base/json.js';
import { groupBy, known } from '../../../base/lists.js';
import { NO_MODEL } from '../../../domain/model.js';
import type { Plan } from '../../../domain/plan.js';
import type { Row } from '../../../domain/row.js';
import type { Transcript } from '../../../domain/transcript.js';
import type { StoredCall } from '../../../storage/runs/calls/format.js';
import type { Spend } from '../../../storage/runs/ledger.js';
import type { RunStore } from '../../../storage/runs/run-store.js';
import type { Exported } from '../exported.js';
import { fileNameOf } from '../file-name.js';
import { ATIF_VERSION, type Agent, type Step, type Trajectory } from './format.js';
import { threadsOf, type Thread } from './threads.js';

const FROM_TRANSCRIPT =
  'No model call of this attempt passed through Assay, so the steps are what the agent printed.';

/** Empty unless the tokens of every model call are known. */
function totalsOf(steps: Step[]): Partial<Trajectory['final_metrics']> {
  const calls = steps.filter(({ llm_call_count: count }) => count);
  const metrics = known(calls.map((step) => step.metrics));
  if (calls.length === 0 || metrics.length < calls.length) return {};

  return {
    total_prompt_tokens: sumBy(metrics, (each) => each.prompt_tokens),
    total_completion_tokens: sumBy(metrics, (each) => each.completion_tokens),
    total_cached_tokens: sumBy(metrics, (each) => each.cached_tokens),
    total_cost_usd: Number(sumBy(metrics, (each) => each.cost_usd).toFixed(9)),
  };
}

/** `counted` are the steps whose tokens and cost the totals have. */
function trajectoryOf(session: string, id: string, agent: Agent, steps: Step[], counted = steps): Trajectory {
  return {
    schema_version: ATIF_VERSION,
    session_id: session,
    trajectory_id: id,
    agent,
    steps: steps.map((step, index) => ({ step_id: index + 1, ...step })),
    final_metrics: { ...totalsOf(counted), total_steps: steps.length },
  };
}

function fromThreads(session: string, agent: Agent, own: Thread, others: Thread[]): Trajectory {
  const agentOf = ({ model, tools }: Thread): Agent => ({
    ...agent,
    model_name: model,
    tool_definitions:
      tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
  });
  const idOf = (index: number) => `${session}/${index + 1}`;
  for (const [index, thread] of others.entries()) own.link(thread, idOf(index));

  const everyStep = [own, ...others].flatMap(({ steps }) => steps);
  const subagents = others.map((thread, index) =>
    trajectoryOf(session, idOf(index), agentOf(thread), thread.steps),
  );
  return {
    ...trajectoryOf(session, session, agentOf(own), own.steps, everyStep),
    subagent_trajectories: subagents.length > 0 ? subagents : undefined,
  };
}

function printedSteps(transcript: Transcript, answer: string | null): Step[] {
  const steps = transcript.map((step, index): Step => {
    if (step.type === 'text') return { source: 'agent', message: step.text };

    const id = `call-${index + 1}`;
    const input = isObject(step.input) ? step.input : { input: step.input };
    return {
      source: 'agent',
      message: '',
      tool_calls: [{ tool_call_id: id, function_name: step.tool, arguments: input }],
      observation: { results: [{ source_call_id: id, content: step.output }] },
    };
  });
  return answer === null || steps.at(-1)?.message.trim() === answer
    ? steps
    : [...steps, { source: 'agent', message: answer }];
}

async function* answeredCalls(run: RunStore, spend: Spend[]): AsyncGenerator<StoredCall> {
  const reader = run.callReader();

  for (const { call: number } of spend.toSorted((a, b) => a.call - b.call)) {
    const call = await reader.read(number);
    if (call?.error === null) yield call;
  }
}

async function trajectoryOfCell(run: RunStore, plan: Plan, row: Row, spend: Spend[]): Promise<Trajectory> {
  const number = row.attempts.at(-1)?.attempt;
  const session = `${plan.id}/${row.cell}`;
  const agent = { name: row.agent, version: plan.agents[row.agent]?.version ?? 'unknown' };

  const ofAttempt = spend.filter(({ purpose, attempt }) => purpose === 'agent' && attempt === number);
  const [own, ...others] = await threadsOf(
    answeredCalls(run, ofAttempt),
    Boolean(row.available_tools?.length),
  );
  if (own) return fromThreads(session, agent, own, others);

  const stored = number === undefined ? null : await run.attempt(row.cell, number);
  const item = plan.items.find(({ id }) => id === row.id);
  const preamble = plan.arms[row.arm]?.subjects[item?.subject ?? '']?.preamble ?? '';
  const steps: Step[] = [
    { source: 'user', message: preamble + (item?.prompt ?? '') },
    ...printedSteps(stored?.transcript ?? [], row.answer),
  ];
  const named = { ...agent, model_name: row.model === NO_MODEL ? undefined : row.model };
  return { ...trajectoryOf(session, session, named, steps), notes: FROM_TRANSCRIPT };
}

/** Writes `<cell>.json` for each cell that has a row. The format has no place for a grade, so that is in `extra`. */
export async function exportTrajectories(run: RunStore, out: string): Promise<Exported> {
  const { plan, rows, spend } = await run.read();
  const spendOf = groupBy(spend, ({ cell }) => cell);
  const written: string[] = [];
  await mkdir(out, { recursive: true });

  for (const row of rows) {
    const { cell, id: item, arm, rep, outcome, score } = row;
    const trajectory = await trajectoryOfCell(run, plan, row, spendOf.get(cell) ?? []);
    const extra = { assay: { run: plan.id, item, arm, rep, outcome, score } };

    const file = fileNameOf(cell, '.json');
    await writeFile(join(out, file), `${JSON.stringify({ ...trajectory, extra }, null, 2)}\n`);
    written.push(file);
  }
  return { written, skipped: [], warnings: [] };
}
