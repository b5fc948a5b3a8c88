import type { Plan } from '../../../domain/plan.js';
import { KINDS } from '../../../runtime/models/providers/table.js';
import { isClaude } from '../../../runtime/models/providers/vendors.js';

/** The providers that OpenTelemetry's GenAI conventions name, by their hosts. */
const BY_HOST: [name: string, host: RegExp | undefined][] = [
  ['anthropic', KINDS.anthropic.host],
  ['openai', KINDS.openai.host],
  ['openai', /^chatgpt\.com$/],
  ['gcp.gemini', KINDS.gemini.host],
  ['azure.ai.openai', /\.openai\.azure\.com$/],
  ['azure.ai.inference', /\.ai\.azure\.com$/],
  ['cohere', /^api\.cohere\.(ai|com)$/],
  ['deepseek', /^api\.deepseek\.com$/],
  ['groq', /^api\.groq\.com$/],
  ['mistral_ai', /^api\.mistral\.ai$/],
  ['perplexity', /^api\.perplexity\.ai$/],
  ['x_ai', /^api\.x\.ai$/],
];

/** A model's `gen_ai.provider.name`: the conventions' name where they have one, and otherwise the provider's own. */
export function providerNameOf(models: Plan['models'], model: string): string {
  const provider = models[model]?.provider;
  if (!provider) return 'assay';

  switch (provider.cloud) {
    case 'bedrock':
      return 'aws.bedrock';
    case 'vertex':
      return 'gcp.vertex_ai';
    case 'azure':
      return isClaude(model) ? 'azure.ai.inference' : 'azure.ai.openai';
    case undefined: {
      const hostname = URL.parse(provider.baseUrl)?.hostname ?? '';
      const known = BY_HOST.find(([, host]) => host?.test(hostname))?.[0];
      return known ?? (provider.name === 'gemini' ? 'gcp.gemini' : provider.name);
    }
  }
}
