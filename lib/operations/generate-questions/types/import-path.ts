import { sortedBy } from '../../../base/lists.js';
import { fileByFile, keyWith, type Draft, type QuestionType } from '../draft.js';
import { referTo } from '../landmarks.js';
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

const whatCounts = (path: string) => `Count ${languageOf(path)?.importsAre ?? 'every import'}.`;

/** `uses` counts the chains that have ended at each file, so that one file does not end most of them. */
function* chainDrafts(structure: Structure, start: string, uses: Map<string, number>): Generator<Draft> {
  const from = referTo(structure, start);
  const usesOf = (chain: string[]) => uses.get(chain.at(-1) ?? '') ?? 0;

  for (const chain of sortedBy(uniqueChains(structure, start), usesOf)) {
    const end = chain.at(-1) ?? '';
    const to = referTo(structure, end);
    uses.set(end, usesOf(chain) + 1);

    yield {
      prompt: `What is the shortest chain of imports from ${from.phrase} to ${to.phrase}? ${whatCounts(start)} Reply with only the files' paths, in order, with both ends.`,
      key: keyWith('chain', chain),
      evidence: chain,
      subjects: [from.subject, to.subject],
    };
  }
}

function* directDrafts(structure: Structure, path: string): Generator<Draft> {
  const { imports } = structure.source(path);
  if (imports.length === 0 || imports.length > MOST_LISTED_IMPORTS) return;

  const { phrase, subject } = referTo(structure, path);
  yield {
    prompt: `Which files of this repository does ${phrase} import directly? ${whatCounts(path)} Reply with only their paths, from the repository's root.`,
    key: keyWith('list', imports),
    evidence: [path],
    subjects: [subject],
  };
}

/** Questions about import chains come first. Those about direct imports fill in when there are too few chains. */
export const importPath: QuestionType = {
  cls: 'T3',
  name: 'path',
  needs: 'source file that imports another',
  *drafts(structure) {
    const uses = new Map<string, number>();
    yield* fileByFile(structure.sources, (path) => chainDrafts(structure, path, uses));
    yield* fileByFile(structure.sources, (path) => directDrafts(structure, path));
  },
};
