/** Three published tokenisers go by the name "SQuAD F1" and give different figures. */
export const f1Profiles = ['squad', 'kx', 'ckg'] as const;
export type F1Profile = (typeof f1Profiles)[number];

interface Profile {
  tokens(text: string): string[];
  /** The score when neither the answer nor the truth has a token. */
  bothEmpty: number;
  /** Whether a list of truths is one truth in parts, rather than alternatives. */
  joinsTruths: boolean;
}

const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;
const ARTICLES = /(?<![\p{L}\p{N}])(?:a|an|the)(?![\p{L}\p{N}])/gu;

const wordSet = (words: string) => new Set(words.split(/\s+/));
const KX_STOP_WORDS = wordSet(`the a an and or of in to is are for it its with by must be first after before
  according project conventions`);
const CKG_STOP_WORDS =
  wordSet(`a all an and are based between concept concepts describe does explain following
  for graph how in is knowledge list of on or prerequisite prerequisites related subgraph the these those to
  what which with`);

function split(text: string, separator: RegExp): string[] {
  return text.split(separator).filter((token) => token !== '');
}

const PROFILES: Record<F1Profile, Profile> = {
  squad: {
    tokens: (text) => split(text.replace(ASCII_PUNCTUATION, '').replace(ARTICLES, ' '), /\s+/),
    bothEmpty: 1,
    joinsTruths: false,
  },
  kx: {
    tokens: (text) => split(text, /[^a-z0-9./@-]+/).filter((token) => !KX_STOP_WORDS.has(token)),
    bothEmpty: 0,
    joinsTruths: false,
  },
  ckg: {
    tokens: (text) =>
      [...new Set(split(text, /[^\p{L}\p{N}]/u))].filter((token) => !CKG_STOP_WORDS.has(token)),
    bothEmpty: 1,
    joinsTruths: true,
  },
};

function overlap(answer: readonly string[], truth: readonly string[]): number {
  const unmatched = new Map<string, number>();
  for (const token of truth) unmatched.set(token, (unmatched.get(token) ?? 0) + 1);

  let shared = 0;
  for (const token of answer) {
    const left = unmatched.get(token);
    if (!left) continue;
    unmatched.set(token, left - 1);
    shared++;
  }
  return shared;
}

/** 2 × overlap / (answer tokens + truth tokens). Of several truths the best counts, except that `ckg` joins them. */
export function tokenF1(
  answer: string,
  truth: string | readonly string[],
  name: F1Profile = 'squad',
): number {
  const profile = PROFILES[name];
  const listed = typeof truth === 'string' ? [truth] : truth;
  const given = profile.tokens(answer.toLowerCase());

  const scores = (profile.joinsTruths ? [listed.join(' ')] : listed).map((text) => {
    const wanted = profile.tokens(text.toLowerCase());
    const total = given.length + wanted.length;
    return total === 0 ? profile.bothEmpty : (2 * overlap(given, wanted)) / total;
  });
  return Math.max(0, ...scores);
}
