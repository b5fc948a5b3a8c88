import type { AgentConfig } from '../../domain/config.js';
import type { Model } from '../../domain/model.js';
import type { Isolation } from '../../domain/sandbox.js';
import type { Gateway, GatewayOptions } from '../gateway/contract.js';
import { hostIsolation, withSandbox } from '../sandbox/sandbox.js';
import { findAgent } from './agents.js';
import { AgentClock } from './clock.js';
import { runAgent, type AgentResult } from './runner.js';

const BARE_ARM = {
  tools: [],
  instructions: false,
  toolSearch: false,
  continuationBudget: 0,
  timeoutMs: 900_000,
};

export interface LoginCall {
  agent: AgentConfig;
  root: string;
  model: Model;
  prompt: string;
  maxOutputTokens: number;
  isolation: Isolation;
  openGateway(options: Partial<GatewayOptions>): Promise<Gateway>;
  signal: AbortSignal;
}

/** Puts one prompt to a model through the user's own CLI and subscription, with no tools and an empty workspace. */
export async function callOnLogin(call: LoginCall): Promise<AgentResult> {
  const { model, prompt, maxOutputTokens, signal } = call;
  const isolation = await hostIsolation(call.isolation);
  const agent = await findAgent(call.agent, call.root, process.env);

  return withSandbox(
    { isolation, snapshot: null, mounts: agent.mounts, network: 'gateway' },
    async (sandbox) => {
      const clock = new AgentClock();
      const { socketPath } = sandbox;

      return runAgent({
        agent,
        arm: BARE_ARM,
        model,
        maxOutputTokens,
        prompt,
        produces: 'answer',
        servers: [],
        sandbox,
        gateway: await call.openGateway({ socketPath, login: true, offTheClock: clock.offTheClock }),
        clock,
        login: true,
        allowHosts: [],
        env: process.env,
        signal,
      });
    },
  );
}
