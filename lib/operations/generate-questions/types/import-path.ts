import { factsFor, fileByFile, type Draft, type QuestionType } from '../draft.js';
import { languageOf, sortedByHash, type Structure } from '../structure.js';

const MOST_STEPS = 3;
const MOST_LISTED_IMPORTS = 8;

/** The import chains from `start` that are the only shortest path to their last file, longest first. */
function uniqueChains(structure: Structure, start: string): string[][] {
  const seen = new Set([start]);
  const chains: string[][] = [];
  // A file that has several shortest chains maps to null, and so does whatever lies beyond it.
  let level = new Map<string, string[] | null>([[start, [start]]]);

  for (let step = 1; step <= MOST_STEPS; step++) {
    const next = new Map<string, string[] | null>();
    for (const [file, chain] of level) {
      for (const target of structure.source(file).imports.filter((path) => !seen.has(path))) {
        next.set(target, chain && !next.has(target) ? [...chain, target] : null);
      }
    }

    for (const target of next.keys()) seen.add(target);
    const unique = [...next.values()].filter((chain) => chain !== null);
    if (step > 1) chains.unshift(...sortedByHash(unique, String));
    level = next;
  }
  return chains;
}

const importsOf = (path: string) => languageOf(path)?.importsAre ?? 'imports';

function chainDraft(chain: string[]): Draft {
  const [start = '', ...between] = chain.slice(0, -1);

  return {
    prompt: `Through which files does the shortest chain of ${importsOf(start)} lead from ${start} to ${chain.at(-1) ?? ''}? Reply with only the paths between the two, from the repository's root.`,
    checklist: factsFor(between, (value) => ({ type: 'path', value })),
    evidence: chain.slice(0, -1),
    answer: between.join(', '),
  };
}

function directDrafts(structure: Structure, path: string): Draft[] {
  const { imports } = structure.source(path);
  if (imports.length === 0 || imports.length > MOST_LISTED_IMPORTS) return [];

  return [
    {
      prompt: `Which files of this repository do the ${importsOf(path)} of ${path} name? Reply with only those paths, from the repository's root.`,
      grader: { type: 'set', gt: imports },
      evidence: [path],
      answer: imports.join(', '),
    },
  ];
}

/** Questions about import chains come first. Those about direct imports fill in when there are too few chains. */
export const importPath: QuestionType = {
  cls: 'T3',
  name: 'path',
  needs: 'source file that imports another',
  *drafts(structure) {
    yield* fileByFile(structure.sources, (path) => uniqueChains(structure, path).map(chainDraft));
    yield* fileByFile(structure.sources, (path) => directDrafts(structure, path));
  },
};
