/** The parts of the Agent Trajectory Interchange Format that Assay writes. Its readers refuse unknown keys. */
import type { JsonObject } from '../../../base/json.js';

export const ATIF_VERSION = 'ATIF-v1.7';

export interface ToolResult {
  source_call_id: string;
  content?: string;
  subagent_trajectory_ref?: { trajectory_id: string }[];
  extra?: { is_error: true };
}

export interface Metrics {
  /** Cached ones too. */
  prompt_tokens: number;
  completion_tokens: number;
  cached_tokens: number;
  cost_usd: number;
  extra: { cache_creation_input_tokens: number };
}

/** Steps are numbered when their trajectory is made. */
export interface Step {
  source: 'system' | 'user' | 'agent';
  message: string;
  timestamp?: string;
  model_name?: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: JsonObject }[];
  observation?: { results: ToolResult[] };
  metrics?: Metrics;
  llm_call_count?: number;
  is_copied_context?: true;
}

export interface Agent {
  name: string;
  version: string;
  model_name?: string;
  tool_definitions?: { type: 'function'; function: object }[];
}

export interface Trajectory {
  schema_version: typeof ATIF_VERSION;
  session_id: string;
  trajectory_id: string;
  agent: Agent;
  steps: (Step & { step_id: number })[];
  notes?: string;
  final_metrics: {
    total_prompt_tokens?: number;
    total_completion_tokens?: number;
    total_cached_tokens?: number;
    total_cost_usd?: number;
    total_steps: number;
  };
  subagent_trajectories?: Trajectory[];
  extra?: object;
}
