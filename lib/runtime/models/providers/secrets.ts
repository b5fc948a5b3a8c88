/** Anything shorter is a placeholder, and hiding it would mangle the text around it. */
const SHORTEST_SECRET = 4;
/** A shorter key, such as `ollama`, is a placeholder. It is left in replies, since a model may well write that word. */
const SHORTEST_KEY_IN_REPLY = 12;

/** Replaces each of `values` with `mark`, also where JSON has escaped its quotes, backslashes or line breaks. */
export function withoutValues(text: string, values: string[], mark: string): string {
  const spellings = values.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]);
  return spellings
    .sort((a, b) => b.length - a.length)
    .reduce((clean, value) => clean.replaceAll(value, mark), text);
}

function without(text: string, values: Set<string>, shortest: number, mark: string): string {
  const hidden = [...values].filter(
    (value) => value.length >= shortest && !/^(true|false|null)$/.test(value),
  );
  return withoutValues(text, hidden, mark);
}

const withoutScheme = (value: string) => value.replace(/^(Bearer|Basic|Token) /i, '');

/**
 * Redacts the keys and header values sent to a provider, which may echo them. None may reach an agent, log or store.
 */
export class Secrets {
  private readonly keys = new Set<string>();
  private readonly headerValues = new Set<string>();

  addKeys(values: string[]): void {
    for (const value of values) this.keys.add(withoutScheme(value));
  }

  addHeaderValues(values: string[]): void {
    for (const value of values) this.headerValues.add(withoutScheme(value));
  }

  cleanError(text: string): string {
    const keyless = without(text, this.keys, SHORTEST_SECRET, '[key]');
    return without(keyless, this.headerValues, SHORTEST_SECRET, '[header]');
  }

  /**
   * Redacts keys only. A model never sees headers, so a header's value in a reply, such as a
   * project's name, is no leak.
   */
  cleanReply(text: string): string {
    return without(text, this.keys, SHORTEST_KEY_IN_REPLY, '[key]');
  }
}
