import { InputError } from '../../base/input-error.js';
import type { Judge } from '../../domain/grading.js';
import { callOnLogin } from '../../runtime/agents/login-call.js';
import type { Gateway, GatewayFault, GatewayOptions } from '../../runtime/gateway/contract.js';
import type { Message } from '../../runtime/models/conversation.js';
import { isolationOf } from '../../runtime/sandbox/isolations.js';
import { retryingJudge, type CallJudge } from '../../sources/judge/asking.js';
import { createJudge } from '../../sources/judge/judge.js';
import { gatewayFor } from './gateway.js';
import type { Cell } from './open-run.js';

export type JudgedCell = Pick<Cell, 'plan' | 'root' | 'budget' | 'id' | 'signal'>;

/** The plan's judge, for the grading of one attempt. */
export interface Judging {
  judge: Judge;
  /** Settles the judge's calls in the ledger, and gives the model that served them and any gateway fault. */
  close(): Promise<{ modelServed: string | null; fault: GatewayFault | null }>;
}

/** A CLI takes one prompt, so the instructions and any earlier tries become parts of it. */
function asOnePrompt(system: string, messages: Message[]): string {
  const turns = messages.map(({ role, text }) => (role === 'assistant' ? `You replied:\n${text}` : text));
  return [system, ...turns].join('\n\n');
}

/** Opens the plan's judge, whose calls are charged to the attempt. Null when the plan has none. */
export async function openJudging(cell: JudgedCell, attempt: number): Promise<Judging | null> {
  const { plan, root, signal } = cell;
  const model = plan.judge && plan.models[plan.judge.model];
  if (!plan.judge || !model) return null;

  const { agent, samples } = plan.judge;
  const gateways: Gateway[] = [];
  const fault = () => gateways.map((gateway) => gateway.fault()).find(Boolean) ?? null;

  const openGateway = async (options?: Partial<GatewayOptions>) => {
    const gateway = await gatewayFor(cell, model.name, { spender: { attempt, purpose: 'judge' } }, options);
    gateways.push(gateway);
    return gateway;
  };

  const callThroughCli: CallJudge = async (system, messages) => {
    if (!agent || fault()) return null;

    const prompt = asOnePrompt(system, messages);
    const { maxOutputTokens } = plan;
    const isolation = isolationOf(plan);
    try {
      const call = { agent, root, model, prompt, maxOutputTokens, isolation, openGateway, signal };
      const { answer } = (await callOnLogin(call)).observation;
      return answer === null ? null : { text: answer, truncated: false };
    } catch (error) {
      // An expired login leaves the judge's verdict pending, as a rejected API key does.
      if (error instanceof InputError) return null;
      throw error;
    }
  };

  return {
    judge: agent
      ? retryingJudge(callThroughCli, samples)
      : createJudge({ model, samples, gateway: await openGateway(), signal }),

    async close() {
      await Promise.all(gateways.map((gateway) => gateway.close()));
      const served = gateways.flatMap(({ calls }) => calls).findLast(({ modelServed }) => modelServed);
      return { modelServed: served?.modelServed ?? null, fault: fault() };
    },
  };
}
