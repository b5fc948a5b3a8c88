import type { Api } from './model.js';
import { BEARER_VARIABLE } from './provider-address.js';

/** A vendor whose usual variables define a provider with no configuration. */
export interface Vendor {
  name: string;
  /** The names of its own models. */
  models: RegExp;
  apis: [Api, ...Api[]];
  baseUrl: string;
  /** Where a subscription's calls go, when that is elsewhere. */
  loginUrl?: string;
  urlVariable: string;
  /** The first that is set is used. */
  keyVariables: [string, ...string[]];
  /** Variables that send its agent to a cloud whose sign-in the gateway cannot do. */
  cloudVariables: string[];
}

export const VENDORS: Vendor[] = [
  {
    name: 'anthropic',
    models: /^claude/,
    apis: ['anthropic'],
    baseUrl: 'https://api.anthropic.com',
    urlVariable: 'ANTHROPIC_BASE_URL',
    keyVariables: ['ANTHROPIC_API_KEY', BEARER_VARIABLE],
    cloudVariables: ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'],
  },
  {
    name: 'openai',
    models: /^(gpt-(?!oss)|o\d|chatgpt|codex|ft:gpt)/,
    apis: ['openai-responses', 'openai-chat'],
    baseUrl: 'https://api.openai.com/v1',
    loginUrl: 'https://chatgpt.com/backend-api/codex',
    urlVariable: 'OPENAI_BASE_URL',
    keyVariables: ['OPENAI_API_KEY'],
    cloudVariables: [],
  },
  {
    name: 'gemini',
    models: /^gemini/,
    apis: ['gemini'],
    baseUrl: 'https://generativelanguage.googleapis.com',
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    cloudVariables: ['GOOGLE_GENAI_USE_VERTEXAI'],
  },
];

export function vendorOf(model: string): Vendor | undefined {
  return VENDORS.find((vendor) => vendor.models.test(model));
}
