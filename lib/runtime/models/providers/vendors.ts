import type { CloudName } from '../../../domain/model.js';
import type { Apis } from './kind.js';

/** Anthropic's SDK sends this variable as a bearer token, where it sends a key as `x-api-key`. */
export const BEARER_VARIABLE = 'ANTHROPIC_AUTH_TOKEN';

/** A maker of models, whose usual variables define a provider with no configuration. */
export interface Vendor {
  name: 'anthropic' | 'openai' | 'gemini';
  /** The names of its own models. */
  models: RegExp;
  apis: Apis;
  baseUrl: string;
  /** The agent that can use the vendor's subscription, and the base URL for such calls if it differs. */
  login?: { agent: string; baseUrl?: string };
  urlVariable: string;
  /** The first that is set is used. */
  keyVariables: [string, ...string[]];
  /** The variables that send its agent to a cloud. Null for one that Assay cannot call. */
  cloudVariables: Record<string, CloudName | null>;
  /** For a default model: the pattern of its mid-priced line, and the model to use when its list cannot be read. */
  starter: { line: RegExp; fallback: string };
}

export const VENDORS: Vendor[] = [
  {
    name: 'anthropic',
    models: /^claude/,
    apis: ['anthropic'],
    baseUrl: 'https://api.anthropic.com',
    login: { agent: 'claude' },
    urlVariable: 'ANTHROPIC_BASE_URL',
    keyVariables: ['ANTHROPIC_API_KEY', BEARER_VARIABLE],
    cloudVariables: {
      CLAUDE_CODE_USE_MANTLE: null,
      CLAUDE_CODE_USE_ANTHROPIC_AWS: null,
      CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: null,
      CLAUDE_CODE_USE_GATEWAY: null,
      CLAUDE_CODE_USE_BEDROCK: 'bedrock',
      CLAUDE_CODE_USE_VERTEX: 'vertex',
      CLAUDE_CODE_USE_FOUNDRY: 'azure',
    },
    starter: { line: /^claude-sonnet-\d/, fallback: 'claude-sonnet-4-6' },
  },
  {
    name: 'openai',
    models: /^(gpt-(?!oss)|o\d|chatgpt|codex|ft:gpt)/,
    apis: ['openai-responses', 'openai-chat'],
    baseUrl: 'https://api.openai.com/v1',
    login: { agent: 'codex', baseUrl: 'https://chatgpt.com/backend-api/codex' },
    urlVariable: 'OPENAI_BASE_URL',
    keyVariables: ['OPENAI_API_KEY'],
    cloudVariables: {},
    starter: { line: /^gpt-[\d.]+(-(sol|terra))?$/, fallback: 'gpt-6.1-sol' },
  },
  {
    name: 'gemini',
    models: /^gemini/,
    apis: ['gemini'],
    baseUrl: 'https://generativelanguage.googleapis.com',
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    cloudVariables: { GOOGLE_GENAI_USE_ENTERPRISE: 'vertex', GOOGLE_GENAI_USE_VERTEXAI: 'vertex' },
    starter: { line: /^gemini-[\d.]+-(flash|pro)(-preview)?$/, fallback: 'gemini-3.8-flash' },
  },
];

export function vendorOf(model: string): Vendor | undefined {
  return VENDORS.find((vendor) => vendor.models.test(model));
}

/** OpenAI's reasoning models refuse `max_tokens`, and the newer ones refuse tools over Chat Completions. */
export function isReasoningGpt(model: string): boolean {
  return /(^|[./])(gpt-([5-9]|\d\d(?!-turbo))|o\d|codex)/.test(model);
}

export function isClaude(model: string): boolean {
  return /(^|[./])claude/.test(model);
}

/** OpenAI's APIs, best first. Most compatible servers have only Chat Completions, so it leads if the model allows. */
export function openAiApis(model: string): Apis {
  return isReasoningGpt(model) ? ['openai-responses', 'openai-chat'] : ['openai-chat', 'openai-responses'];
}
