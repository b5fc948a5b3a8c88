/** A date or version suffix, which a provider or agent may add to the name of the same model. */
const DATE = /[-@](\d{8}|\d{4}-\d{2}-\d{2}|\d{2}-\d{2}|0\d{2,3}|1[0-2]\d{2})$/;
const LABEL = /([-:]latest|-customtools)$/;
/** Bedrock's `us.anthropic.` and `-v1:0`. */
const BEDROCK = /^([\w-]+\.)?(anthropic|openai)\.|-v\d+:\d+$|(?<=claude.*)-v\d+$/g;

function spellingOf(name: string): string {
  return name.toLowerCase().replace(/^.*\//, '').replace(BEDROCK, '').replace(LABEL, '').replaceAll('.', '-');
}

/**
 * Whether two names mean one model, as `anthropic/claude-sonnet-4.5` and `claude-sonnet-4-5-20250929` do.
 * Two snapshots with different dates are different models.
 */
export function isSameModel(a: string, b: string): boolean {
  const [first, second] = [spellingOf(a), spellingOf(b)];
  return first === second || first.replace(DATE, '') === second || first === second.replace(DATE, '');
}

/** Whether the model that answered is the one that was asked for, by its name or by its provider's id for it. */
export function isServedAs(served: string, { name, id = name }: { name: string; id?: string }): boolean {
  return isSameModel(served, name) || isSameModel(served, id);
}
