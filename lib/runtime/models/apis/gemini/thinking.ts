import type { JsonObject } from '../../../../base/json.js';

/** The budgets that Google itself gives these efforts on the models that have no levels. */
const BUDGETS: Record<string, number> = { minimal: 1024, low: 1024, medium: 8192, high: 24_576 };

/** Gemini 2 takes only a budget for thinking, and later models take a level. No model takes both. */
export function thinkingConfig(model: string, effort: string): JsonObject {
  const budget = BUDGETS[effort.toLowerCase()];
  return /gemini-2/.test(model) && budget ? { thinkingBudget: budget } : { thinkingLevel: effort };
}
