import type { Baseline } from '../../domain/cell-steps.js';
import type { Observation, Row } from '../../domain/row.js';
import { inputTokens } from '../../domain/usage.js';

type Tokens = Partial<Pick<Row, Extract<keyof Row, `${string}_tokens`> | 'baseline_note'>>;

/** A row's token counts. Those net of the baseline are set only when it has the same token source as the attempt. */
export function tokensOf(
  seen: Pick<Observation, 'usage' | 'token_source' | 'model_calls'>,
  baseline: Baseline,
): Tokens {
  if (!seen.usage) return { baseline_note: 'The usage of this attempt is unknown.' };

  const input = inputTokens(seen.usage);
  const { output } = seen.usage;
  const totals = { in_tokens: input, out_tokens: output, total_tokens: input + output };

  if (baseline.tokens === null) return { ...totals, baseline_note: baseline.note };
  if (baseline.source !== seen.token_source) {
    return {
      ...totals,
      baseline_note: `The baseline was counted by ${baseline.source}, and this attempt by ${seen.token_source}.`,
    };
  }

  const above = (baselines: number) => Math.max(0, input - baselines * baseline.tokens) + output;
  return {
    ...totals,
    baseline_in_tokens: baseline.tokens,
    content_tokens: above(1),
    marginal_tokens: seen.model_calls === null ? null : above(seen.model_calls),
    baseline_note: null,
  };
}
