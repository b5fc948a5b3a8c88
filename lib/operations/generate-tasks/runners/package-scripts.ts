/** What a package's test script says about how its tests are run. */

/** The steps of a script, with those of the scripts that it calls in their places. */
export function stepsOf(scripts: Record<string, string>, name: string, entered: string[] = []): string[] {
  if (!Object.hasOwn(scripts, name) || entered.includes(name)) return [];

  const steps = (scripts[name] ?? '').split(/\s*(?:&&|\|\||;)\s*/).flatMap((step) => {
    const several = /^(?:run-s|run-p|npm-run-all) (.*)/.exec(step)?.[1]?.split(' ');
    const one = /\b(?:npm|pnpm|yarn|bun)(?: run(?:-script)?)?(?: -\S+)* ([\w:.-]+)/.exec(step)?.[1];
    const called = (several ?? [one ?? '']).flatMap((other) => stepsOf(scripts, other, [...entered, name]));
    return called.length > 0 ? called : step;
  });
  return [...stepsOf(scripts, `pre${name}`, entered), ...steps];
}

const wordsOf = (step: string) => step.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? [];

/** The `NAME=value` words of a step. */
export function variablesOf(step: string): string[] {
  return wordsOf(step).filter((word) => /^[A-Z_][A-Z\d_]*=/.test(word));
}

/** The flags of a step that are among `valued`, with their values, or among `plain`. */
export function flagsOf(step: string, valued: RegExp, plain = /^$/): string[] {
  return wordsOf(step).flatMap((word, index, words) => {
    const [name = '', value] = word.split('=');
    if (valued.test(name)) return value === undefined ? [word, words[index + 1] ?? ''] : word;
    return plain.test(name) ? word : [];
  });
}

export const isBuild = (step: string) =>
  /\b(build|tsc|tsup|unbuild|rollup|esbuild|babel|webpack|gulp|grunt)\b/.test(step) &&
  !/--noEmit|lint/.test(step);
