import type { AskedKey, QuestionKey } from '../matching/question-key.js';

/** The key that grades answers to `prompt`. */
export function askedKey(prompt: string, key: QuestionKey): AskedKey {
  return { ...key, prompt };
}
