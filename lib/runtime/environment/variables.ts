/** Variables that hold a list of options, to which a later value adds. */
const OPTION_LIST = /(_OPTS|_ARGS|FLAGS)$/;

/** Later values win, but the user's `MAVEN_OPTS`, say, must not take away the options that find the dependencies. */
export function mergeVariables(...sets: (Record<string, string> | undefined)[]): Record<string, string> {
  const merged: Record<string, string> = {};

  for (const [name, value] of sets.flatMap((set) => Object.entries(set ?? {}))) {
    const earlier = OPTION_LIST.test(name) ? merged[name] : undefined;
    merged[name] = earlier === undefined ? value : `${earlier} ${value}`;
  }
  return merged;
}
