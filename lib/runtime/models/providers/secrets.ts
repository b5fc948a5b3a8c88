/** Anything shorter is a placeholder, and hiding it would mangle the text around it. */
const SHORTEST_SECRET = 4;
/** A shorter key, such as `ollama`, is a placeholder and a word that a model may well write. */
const SHORTEST_KEY_IN_REPLY = 12;

function without(text: string, values: Set<string>, shortest: number, mark: string): string {
  const hidden = [...values].filter(
    (value) => value.length >= shortest && !/^(true|false|null)$/.test(value),
  );
  // An error is JSON, in which a value with a quote or a backslash is escaped.
  const spellings = hidden.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]);
  return spellings
    .sort((a, b) => b.length - a.length)
    .reduce((clean, value) => clean.replaceAll(value, mark), text);
}

const withoutScheme = (value: string) => value.replace(/^(Bearer|Basic|Token) /i, '');

/** What a provider has been shown and might echo. None of it may reach an agent, a log or the store. */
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

  /** A model never sees headers, so one whose value it writes, such as a project's name, has not leaked. */
  cleanReply(text: string): string {
    return without(text, this.keys, SHORTEST_KEY_IN_REPLY, '[key]');
  }
}
