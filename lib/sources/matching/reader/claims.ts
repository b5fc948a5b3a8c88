import { MENTION, Surroundings, type Context } from './context.js';
import type { Passage, Span } from './passage.js';
import type { Vocabulary } from './vocabulary.js';

/** A negation rejects a mention at most this many words after it. */
const NEGATION_REACH = 7;
/** Giving up casts doubt on what follows within this many characters. */
const GIVING_UP_REACH = 200;

/** What an answer does with something that it mentions. */
export interface Claim<Mention extends Span = Span> {
  mention: Mention;
  /** That of the enumeration which the mention is in. */
  context: Context;
  /** The mentions that are enumerated with it, itself among them. */
  series: Mention[];
  /** Rejected, or said to be no longer so. */
  isDenied: boolean;
  /** Given as a value or a place, or standing alone. */
  isStated: boolean;
  /** Part of a case or an example. */
  isAside: boolean;
  /** What another source says. */
  isReported: boolean;
  /** Only imagined, advised or planned. */
  isUnreal: boolean;
  /** Something that a user may choose. */
  isOption: boolean;
  isGuess: boolean;
  /** Only a place where the writer looked. */
  isSearched: boolean;
  /** Offered with "or" after the mention before it. */
  isAlternative: boolean;
  /** Under "Answer:" or the like. */
  isConclusion: boolean;
  /** The writer gave up before it, or, for a guess or a search, anywhere. */
  isAbandoned: boolean;
  /** It stands before the writer's last correction. */
  isBeforeCorrection: boolean;
  /** It stands before an "Answer:" line. */
  isBeforeLabel: boolean;
}

const wordCount = (text: string) => text.split(' ').filter((word) => word !== '').length;

/** Whether a clause ends within the reach of a negation. In "if it is not set it is 5" the negation is the case's. */
function negates(words: Vocabulary, clause: string): boolean {
  const text = words.without('notReally', clause);
  const rest = words.after('not', text);
  if (rest === undefined || wordCount(rest) > NEGATION_REACH) return false;

  // "Without a flag it logs at X" has a new subject, which "I don't think it is X" has not.
  if (/\S (?:it|they) \w/.test(rest) && !/think|believe|say|sure|whether|tell|know/.test(rest)) return false;

  if (words.has('is', words.after('and', rest) ?? '') || /\S means /.test(rest)) return false;

  const isNewStatement = wordCount(rest) > 1 && words.has('is', rest, 'end');
  const isCase = words.has('condition', text) || /\b(?:with no|without)\b/.test(text);
  return !(isNewStatement && isCase) && !words.has('condition', rest);
}

function isPast(words: Vocabulary, clause: string): boolean {
  const rest = words.after('past', clause);
  return rest !== undefined && wordCount(rest) <= 4 && !rest.includes(MENTION) && !words.has('now', rest);
}

function isDenied(
  words: Vocabulary,
  { clauseBefore, clauseAfter, after, lead }: Context,
  leadClause: string,
) {
  const remark = after.replace(/^,? *(?:which|that|\(|—|–|-) */, '');
  const isLeadDenied =
    negates(words, leadClause) && !words.has('givesUp', lead) && wordCount(leadClause) <= 6;

  return (
    negates(words, clauseBefore) ||
    isPast(words, clauseBefore) ||
    (words.has('notAfter', clauseAfter, 'start') && !words.has('condition', clauseBefore, 'end')) ||
    (words.has('notAfter', remark, 'start') && !words.has('is', clauseBefore, 'end')) ||
    (clauseBefore.trim() === '' && (isLeadDenied || isPast(words, leadClause)))
  );
}

function isStated(words: Vocabulary, { clauseBefore, clauseAfter, before }: Context): boolean {
  const statement = words.pattern(
    'statement',
    () =>
      String.raw`(?:${words.source('is')}|[=→]|->)(?: ?(?:the|an?|\S+ly|now|just|still|about|le|la|el|o|der|die|das|string|file|value|function|method|class|§))* *$`,
  );
  // In "it is a React app", the name only qualifies what is stated.
  if (/\ban? $/.test(clauseBefore) && /^ [a-z]/.test(clauseAfter)) return false;

  const standsAlone = !/\p{L}/u.test(clauseBefore) && !/\p{L}/u.test(clauseAfter) && !/[,(] *$/.test(before);

  return standsAlone || clauseBefore.search(statement) !== -1 || words.has('isAfter', clauseAfter, 'start');
}

/** Whether a text ends soon after its writer gave up, with no "but" to take the answer up again. */
function followsGivingUp(words: Vocabulary, text: string, givesUpAt: number): boolean {
  const since = text.slice(givesUpAt);
  return since !== '' && since.length < GIVING_UP_REACH && !words.has('turn', since);
}

/** Groups mentions that have only commas, "and", "or" or arrows between them, since one verb governs them all. */
function seriesOf<Mention extends Span>(around: Surroundings, mentions: readonly Mention[]): Mention[][] {
  const { words } = around.passage;
  const joiner = words.pattern(
    'joiner',
    () =>
      String.raw`^ ?(?:\([^()]{0,80}\))?(?:[,、;/]|[-=]?>|→)? ?(?:e\.g\. )?(?:${words.source('and', 'or')} ?)?(?:${words.source('guess', 'also')} )?(?:then )?(?:the )?$`,
  );
  const all: Mention[][] = [];

  for (const [index, mention] of mentions.entries()) {
    const previous = mentions[index - 1];
    const gap = previous && around.between(previous.end, mention.start);
    const next = around.between(mention.end, mention.end + 40);
    // In "it is A, and B is wrong", B begins a clause of its own.
    const beforePrevious = mentions[index - 2];
    const isClosed =
      previous && beforePrevious && words.has('and', around.between(beforePrevious.end, previous.start));
    const beginsClause =
      (all.at(-1)?.length === 1 || isClosed) &&
      /^ ?[,、;]/.test(gap ?? '') &&
      (words.has('notAfter', next, 'start') ||
        words.has('is', next, 'start') ||
        ((/^ ?;/.test(gap ?? '') || words.has('and', gap ?? '')) && /^ \p{L}/u.test(next)));

    const isUnion = gap === ' | ' && around.passage.marksAround(mention).some(({ mark }) => mark !== 'bold');

    if (isUnion || (gap?.search(joiner) === 0 && !beginsClause)) all.at(-1)?.push(mention);
    else all.push([mention]);
  }
  return all;
}

/** Reads what an answer does with each mention. The mentions must be in order, and must not overlap. */
export function readClaims<Mention extends Span>(
  passage: Passage,
  mentions: readonly Mention[],
): Claim<Mention>[] {
  const { words } = passage;
  const around = new Surroundings(passage, mentions);
  const whole = around.between(0, passage.text.length);
  const givingUp = words.all('givesUp', whole);
  const givesUpAt = givingUp[0]?.index ?? Infinity;
  const isOnlyUnchecked = givingUp.every(([phrase]) => words.has('unchecked', phrase, 'end'));
  const label = words.pattern('label line', () => String.raw`${words.source('label')} ?:\s*\S`);
  const labelAt = [...whole.matchAll(label)].at(-1)?.index ?? -1;
  const correctionAt = words.all('correction', whole).at(-1)?.index ?? -1;
  let offset = 0;
  let previousEnd = 0;

  return seriesOf(around, mentions).flatMap((series) => {
    const context = around.contextOf({ start: series[0]?.start ?? 0, end: series.at(-1)?.end ?? 0 });
    const { before, after, clauseBefore, clauseAfter, clause, lead, sentence } = context;
    const leadClause = around.clausesOf(lead).at(-1) ?? '';
    const stated = isStated(words, context);
    // In "Looking at the code, it takes A", the search is over.
    const looked = words.after(
      'looked',
      `${lead} ${/\p{L}+ \p{L}+ /u.test(clauseBefore) ? clauseBefore : before}`,
    );
    const isSearched =
      (looked !== undefined && !words.has('is', looked) && !/found|find/.test(looked)) ||
      words.has('looked', clauseAfter);
    const isGuess = words.has('guess', `${leadClause} ${before} ${clauseAfter}`);
    const isQuestion = /\?\s*$/.test(around.between(sentence.start, sentence.end));
    // Giving up anywhere abandons a search or a weak guess. Any other claim is abandoned only soon after it.
    const isTentative = isSearched || (isGuess && !(isOnlyUnchecked && words.has('likely', before)));
    const isLeftOpen =
      (isSearched && words.has('absent', after)) ||
      words.has('undecided', after) ||
      ((isQuestion || isTentative) && givingUp.length > 0);
    const mayFollowGivingUp = !isTentative && !stated && !isOnlyUnchecked;
    const shared = {
      context,
      series,
      isDenied: isDenied(words, context, leadClause),
      isStated: stated && !isSearched,
      isAside:
        words.has('condition', clause) ||
        words.has('minor', clauseAfter, 'start') ||
        isQuestion ||
        (words.has('condition', before, 'start') && !words.has('not', before)),
      isReported:
        words.has('reported', `${leadClause} ${clauseBefore}`) || words.has('reported', clauseAfter),
      isUnreal: words.has('unreal', clause),
      isOption: words.has('option', clause) && !words.has('byDefault', clause),
      isGuess,
      isSearched,
      isConclusion: words.has('answer', `${lead}: ${before}`) && !words.has('givesUp', `${before}${after}`),
    };

    return series.map((mention) => {
      offset = whole.indexOf(MENTION, offset) + 1;
      const gap = around.between(previousEnd, mention.start);
      const isAlternative =
        previousEnd > 0 &&
        wordCount(gap) <= 6 &&
        (words.has('or', gap) ||
          /^[-–~]$/.test(gap) ||
          (gap === ' to ' && /around|somewhere|about|roughly/.test(before))) &&
        (previousEnd > sentence.start || isGuess);
      previousEnd = mention.end;

      return {
        ...shared,
        mention,
        isAlternative,
        isAbandoned:
          isLeftOpen || (mayFollowGivingUp && followsGivingUp(words, whole.slice(0, offset), givesUpAt)),
        isBeforeCorrection: offset <= correctionAt,
        isBeforeLabel: offset <= labelAt,
      };
    });
  });
}
