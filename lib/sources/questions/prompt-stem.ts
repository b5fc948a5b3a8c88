/** An instruction about the answer's form: a sentence that begins "Reply with…", or a closing "or state clearly…". */
const BOILERPLATE =
  /(?<=[.?!]\s{1,4}|\n)(?:reply|answer|respond) (?:with|in|as|only|using)\b|\bor (?:state|say) (?:clearly|so)\b/i;

/** A prompt up to its answer-format boilerplate, which many questions share. */
export function promptStem(prompt: string): string {
  const end = prompt.search(BOILERPLATE);
  return end > 0 ? prompt.slice(0, end).trim() : prompt;
}
