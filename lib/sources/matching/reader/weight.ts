import type { Claim } from './claims.js';
import { BULLET, MENTION } from './context.js';
import { contains, type Passage, type Span } from './passage.js';
import { codeNamesIn, contentStems, type Subject } from './subject.js';

/** What makes one claim, more than another, the answer. */
const WEIGHTS = {
  conclusion: 8,
  /** It is in the first sentence, or the first list, that makes a claim. */
  opening: 3,
  /** It opens the answer and is said of nothing else, as in "It is 5". */
  direct: 3.5,
  /** It is drawn from code that the answer has shown: "So it is 5". */
  inferred: 6,
  /** It is repeated from such code. */
  picked: 4.5,
  /** It is worked out from what the sentence has named: "2 and 3, so 5". */
  derived: 3,
  bold: 3,
  namesSubject: 2,
  current: 2,
  /** For each of up to three words of the question. */
  sharedWord: 1.5,
  /** It has the main part, as the file that defines a thing has. */
  mainRole: 1.5,
  /** It is called the default, and the question asks for that. */
  byDefault: 2,
  stated: 0.7,
  first: 0.4,
  guess: -1,
  /** It is granted before a "but" that leads to another claim. */
  conceded: -2,
  /** It has a part on the side, as a test or a caller has, and the question does not ask for that part. */
  sideRole: -2,
  option: -2,
  /** It only sets the scene, as in "On a 503, …", or is in the past tense. */
  background: -2.5,
  /** It does something to another candidate, as in "A points to B". */
  actor: -3,
  /** One of several options that are named together. */
  enumerated: -4,
  bracketed: -3,
  otherSubject: -3,
  searched: -4,
  aside: -5,
};
type Feature = keyof typeof WEIGHTS;

/** A mention, with anything that its kind adds to its weight. */
export interface Weighable extends Span {
  bias?: number;
}

const BACKGROUND = /^ *(?:on|for|with|after|since|in) (?:an? |the )?(?:\S+ and )?$|\b(?:was|were) $/;

const isListed = (passage: Passage, { start }: Span) =>
  BULLET.test(
    passage.text.slice(passage.text.lastIndexOf('\n', start) + 1, start + 1).replace(/^( *)\* /, '$1- '),
  );

/**
 * The clause of a claim as it is written, with its names and any bracket just after it. A row of a table is one clause.
 * Words that introduce the clause belong to it, as in "for uploads, it is 5".
 */
function clauseOf(passage: Passage, { context, series }: Claim): { before: string; after: string } {
  const { words, text } = passage;
  const breaks = words.pattern('part', () => `[,;(—、]|${words.source('turn', 'and')}`);
  const [start, end] = [series[0]?.start ?? 0, series.at(-1)?.end ?? 0];
  const before = text.slice(Math.max(context.sentence.start, start - 200), start).replace(/\([^()]*\)/g, '');
  const after = text.slice(end, Math.min(context.sentence.end, end + 200));
  const [own = '', earlier = ''] = before.split(breaks).reverse();
  const gloss = /^[*`"']* ?\(([\p{L} ]{1,30})\)/u.exec(after)?.[1];

  const isBare = !/\p{L}/u.test(own) && !context.before.includes(`${MENTION},`);
  const isIntroduced = /(?:^|;)[^§;,]+,[^§;,]*$/.test(context.before);

  return {
    before: isIntroduced || isBare ? `${earlier} ${own}` : own,
    after: gloss ?? after.split(breaks)[0] ?? '',
  };
}

/** Whether the sentence just under a block of code picks one of the block's values. */
function isPickedFrom(passage: Passage, block: Span, { mention, context }: Claim): boolean {
  const isNext =
    mention.start > block.end && !/\p{L}/u.test(passage.text.slice(block.end, context.sentence.start));
  return isNext && !context.before.includes(MENTION) && passage.slice(block).includes(passage.slice(mention));
}

function featuresOf(
  passage: Passage,
  subject: Subject,
  claim: Claim,
  first?: Claim,
): Record<Feature, boolean | number> {
  const { words } = passage;
  const { mention, context } = claim;
  const { before, after } = clauseOf(passage, claim);
  const clause = `${before} ${after}`.toLowerCase();
  const isName = (name: string) => !/[./]/.test(name);
  const names = codeNamesIn(before).filter(isName);
  const namesSubject = codeNamesIn(before).some((name) => subject.names.includes(name.toLowerCase()));

  const [verb = ''] = context.clauseAfter.trim().split(' ');
  const isQuestionsVerb = subject.sharedWords(verb) > 0;
  const block = first && passage.marksAround(first.mention).find(({ mark }) => mark === 'block');
  const isFirst = claim.series === first?.series;
  const isParallel =
    first !== undefined &&
    (first.context.sentence.start === context.sentence.start ||
      [first.context, context].every(
        ({ before: label }) => /^[^:,]{1,30}: $/.test(label) && !words.has('answer', label),
      ) ||
      (isListed(passage, first.mention) &&
        isListed(passage, mention) &&
        !passage.text.slice(first.mention.end, mention.start).includes('\n\n')));
  const isOfNothingElse = () =>
    [...contentStems(words.without('is', context.before), words)].every((stem) => subject.stems.has(stem));

  return {
    conclusion: claim.isConclusion,
    inferred: block !== undefined && words.has('hence', context.before, 'start'),
    picked: block !== undefined && isPickedFrom(passage, block, claim),
    derived: context.before.includes(MENTION) && words.has('hence', context.before, 'end'),
    opening: isParallel || (block !== undefined && contains(block, mention)),
    direct:
      isFirst &&
      !block &&
      !isListed(passage, mention) &&
      (claim.isStated || /\p{L}/u.test(before)) &&
      isOfNothingElse(),
    bold: passage.marked.some(
      ({ mark, start, end }) => mark === 'bold' && start <= mention.start && mention.start < end,
    ),
    namesSubject,
    current: words.has('now', context.clauseBefore),
    sharedWord: Math.min(3, subject.sharedWords(`${before} ${after}`)),
    mainRole: words.has('mainRole', clause),
    byDefault: words.has('byDefault', clause) && subject.has('byDefault'),
    conceded: words.after('but', context.after)?.includes(MENTION) ?? false,
    sideRole: words.all('sideRole', clause).some(([word]) => subject.sharedWords(word) === 0),
    option: claim.isOption,
    stated: claim.isStated,
    first: isFirst,
    guess: claim.isGuess,
    bracketed: context.isInBrackets,
    otherSubject: subject.names.some(isName) && names.length > 0 && !namesSubject,
    searched: claim.isSearched,
    aside: claim.isAside || (claim.isReported && !subject.asksOfDocument),
    background: BACKGROUND.test(context.before),
    actor:
      !/\p{L}/u.test(context.before) &&
      /^ \p{L}[^§]{0,40}§/u.test(context.clauseAfter) &&
      !/^(?:does|handles|in|from)$/.test(verb) &&
      // A verb of the question makes its subject the answer, unless it is one that gives a value, as "raises" does.
      words.has('is', verb) === isQuestionsVerb,
    enumerated: claim.series.length > 2 || (claim.series.length > 1 && !claim.isStated),
  };
}

/** The claims with their weights, the likeliest answer first. */
export function ranked<Mention extends Weighable>(
  passage: Passage,
  subject: Subject,
  claims: Claim<Mention>[],
) {
  const first = claims.find(
    ({ isAside, isReported, isSearched, isStated, context, mention, series }) =>
      series.length <= 2 &&
      !(isReported && !subject.asksOfDocument) &&
      !isAside &&
      !isSearched &&
      !context.isInBrackets &&
      (isStated || (mention.bias ?? 0) >= 0),
  );
  const weightOf = (claim: Claim<Mention>) =>
    Object.entries(featuresOf(passage, subject, claim, first)).reduce(
      (sum, [feature, holds]) => sum + WEIGHTS[feature as Feature] * Number(holds),
      claim.mention.bias ?? 0,
    );

  return claims.map((claim) => ({ claim, weight: weightOf(claim) })).sort((a, b) => b.weight - a.weight);
}
