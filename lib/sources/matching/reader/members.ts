import { escapeRegExp } from 'es-toolkit';
import { isSamePath, normalPath } from '../paths.js';
import { readClaims, type Claim } from './claims.js';
import { BULLET } from './context.js';
import {
  continuesName,
  hasShape,
  inOrder,
  isFilePath,
  isHomonym,
  literalSpans,
  namesIn,
  pathsIn,
  plainlyAlike,
  shapeOf,
  withQualifier,
} from './mentions.js';
import { overlaps, spanOf, textBefore, type Passage, type Span } from './passage.js';
import { contentStems, type Subject } from './subject.js';

/** Something that an answer names, where several things are wanted. */
export interface Member extends Span {
  /** Its place in the key. Undefined for anything else. */
  index?: number;
  /** It is written just as the key's members are. */
  isEntry?: boolean;
}

export type MemberClaim = Claim<Member>;

export const isOfKey = ({ mention }: MemberClaim) => mention.index !== undefined;

/** The places in the key of the members that these claims name. */
export const indexesOf = (claims: MemberClaim[]) =>
  new Set(claims.flatMap(({ mention }) => mention.index ?? []));

/** An entry of a list has at most this many words more than the key's longest. */
const SPARE_WORDS = 2;
/** What follows a package's name, as in `idna>=2.5`. */
const VERSION_BOUND = String.raw`(?:[<>~!=]=|<|(?<=\w)>) ?\d[\w.*]*(?:, ?[<>!]=? ?\d[\w.*]*)*`;
const NEGATIVE_QUESTION =
  /\b(?:not|no|never|without|skip|exclu|ignor|lack|exempt|bypass|unused|missing)|n't/i;

function pathMembers(passage: Passage, truths: readonly string[]): Member[] {
  const wanted = truths.map(normalPath);
  const longestFirst = wanted.toSorted((a, b) => b.length - a.length);

  return pathsIn(passage, wanted).map(({ path, ...span }) => {
    const shortened = wanted.filter((truth) => isSamePath(truth, path));
    const truth =
      longestFirst.find((entry) => isSamePath(path, entry)) ??
      (shortened.length === 1 ? shortened[0] : undefined);
    return { ...span, index: truth === undefined ? undefined : wanted.indexOf(truth) };
  });
}

/** The parts of each line that commas, "and" or arrows divide, up to any remark after a dash, a colon or a bracket. */
function entriesIn({ text, lower, words }: Passage): Span[][] {
  const divider = words.pattern(
    'divider',
    () =>
      String.raw`[,;、|→。]|${VERSION_BOUND}|[-=]?>|\.(?: |$)|: | [—–-] |[()]|${words.source('and', 'or')}`,
  );

  return [...lower.matchAll(/[^\n]+/g)].map(({ 0: line, index }) => {
    const bullet = (/^\s*(?:\* |#+ )/.exec(line) ?? BULLET.exec(line))?.[0].length ?? 0;
    const cuts = [...line.matchAll(divider)].filter((cut) => cut.index >= bullet);
    const starts = [bullet, ...cuts.map((cut) => cut.index + cut[0].length)];

    return starts.flatMap((from, place) => {
      const part = text.slice(index + from, index + (cuts[place]?.index ?? line.length));
      const bare = part.replace(/^[\s*`"']+|[\s*`"'.]+$/g, '');
      const start = index + from + part.indexOf(bare);
      return /[\p{L}\d]/u.test(bare) ? [{ start, end: start + bare.length }] : [];
    });
  });
}

/** Entries in plain words that stand in one enumeration, or in one list of lines, with the key's members. */
function plainEntries(passage: Passage, known: Member[], mostWords: number): Span[] {
  const lines = entriesIn(passage).slice(0, 300);
  const isKnown = (span?: Span) => span !== undefined && known.some((member) => member.start === span.start);
  const holdsKnown = (span: Span) => known.some((member) => overlaps(span, member));
  const isEntry = (span: Span) => {
    const text = passage.slice(span);
    const lower = text.toLowerCase();
    // Where the members are themselves phrases, such as headings, an entry may have any words.
    const isProse =
      mostWords < 3 + SPARE_WORDS &&
      passage.words.hasAny(['not', 'is', 'turn', 'also', 'filler', 'correction'], lower);
    return (
      text.split(/\s+/).length <= mostWords &&
      !isProse &&
      (contentStems(text, passage.words).size > 0 || text.endsWith('?')) &&
      !/^[*`]*:\**(?:\n|$)/.test(passage.text.slice(span.end))
    );
  };
  const gapOf = (a: Span, b: Span) => passage.lower.slice(a.end, b.start);
  const isJoined = (a?: Span, b?: Span) =>
    a !== undefined &&
    b !== undefined &&
    !/[.:()—–。]| - /.test(gapOf(a, b)) &&
    !(gapOf(a, b).includes(';') && passage.text.includes(','));
  const indentOf = ({ start }: Span) =>
    passage.text
      .slice(passage.text.lastIndexOf('\n', start) + 1, start)
      .replace(/\d+/, '1')
      .replace(/[*`"']+$/, '');

  const heads = lines.flatMap(([head]) => head ?? []);
  const indents = new Set(heads.filter(isKnown).map(indentOf));
  const isListOfLines =
    heads.filter(isKnown).length >= Math.min(2, new Set(known.map(({ index }) => index)).size);
  const ofLines = lines.flatMap(([head, next]) => {
    const isListed =
      head &&
      isListOfLines &&
      indents.has(indentOf(head)) &&
      (indentOf(head) !== '' || (!next && !/^[.!。]/.test(passage.text.slice(head.end))));
    const isTableHead = head && /^[^\n]*\n\s*\|?\s*:?-{3}/.test(passage.text.slice(head.end));
    return isListed && !isTableHead ? [head] : [];
  });
  const ofSeries = lines.flatMap((entries) =>
    entries.filter((entry, place) => {
      const [previous, next] = [entries[place - 1], entries[place + 1]];
      // After "a, b and c" a comma begins a remark.
      const earlier = entries[place - 2];
      const isClosed =
        earlier &&
        previous &&
        /\p{L}/u.test(gapOf(earlier, previous)) &&
        !/\p{L}/u.test(gapOf(previous, entry));
      const follows =
        !isClosed && isJoined(previous, entry) && known.some((member) => member.end === previous?.end);
      const leads =
        isJoined(entry, next) &&
        isKnown(next) &&
        (previous !== undefined || passage.slice(entry).split(' ').length <= mostWords - SPARE_WORDS);
      return follows || leads;
    }),
  );

  return [...ofLines, ...ofSeries].filter((span) => !holdsKnown(span) && isEntry(span));
}

/** The word after the words that several members follow, as `redo` is in "migrate up, migrate down, migrate redo". */
function afterSamePrefix(passage: Passage, known: Member[]): Member[] {
  const prefixes = known.map(
    ({ start }) => /(?<=^|[\n`])[\w$ ]+ $/.exec(textBefore(passage.text, start, 40))?.[0],
  );
  const shared = prefixes.find(
    (prefix, place) => prefix !== undefined && /\w/.test(prefix) && prefixes.indexOf(prefix) < place,
  );
  if (shared === undefined) return [];

  const pattern = new RegExp(String.raw`(?<=(?:^|[\n\x60])${escapeRegExp(shared)})\w[\w:-]*`, 'g');
  return [...passage.text.matchAll(pattern)].map((match) => ({ ...spanOf(match), isEntry: true }));
}

/** A word that opens or closes the enumeration inside a sentence, as `trace` does in "They are trace, debug and info". */
function atEnds(passage: Passage, subject: Subject, known: Member[]): Span[] {
  const { lower, words } = passage;
  const closing = words.pattern(
    'closing entry',
    () =>
      String.raw`^(?:/|,? ?${words.source('and')} ?|[,、] ?)([a-z][\w-]*)(?=[^ -~]|/|\.?$| ${words.source('is')})`,
  );

  return known.flatMap(({ start, end }) => {
    const [, verb = '', first = '', comma = ''] =
      /(\S+) ([a-z][\w-]*)(, )$/.exec(textBefore(lower, start, 60)) ?? [];
    const [last] = lower.slice(end, end + 60).matchAll(closing);
    const opens =
      first !== '' && (words.has('is', verb) || subject.sharedWords(verb) > 0) && lower[end] === ',';

    return [
      ...(opens ? [{ start: start - comma.length - first.length, end: start - comma.length }] : []),
      ...(last ? [{ start: end + last[0].length - (last[1]?.length ?? 0), end: end + last[0].length }] : []),
    ].filter(
      (span) =>
        contentStems(passage.slice(span), words).size > 0 && subject.sharedWords(passage.slice(span)) === 0,
    );
  });
}

function nameMembers(
  passage: Passage,
  subject: Subject,
  truths: readonly string[],
  rivals: readonly string[],
): Member[] {
  const known = inOrder(
    [...truths, ...rivals]
      .sort((a, b) => b.length - a.length)
      .flatMap((text) =>
        literalSpans(passage, text)
          .slice(0, 20)
          .filter((span) => !continuesName(passage, span) && !isHomonym(passage, span, text))
          .map((span): Member => ({
            ...withQualifier(passage, span),
            index: truths.includes(text) ? truths.indexOf(text) : undefined,
          })),
      ),
  );
  const shapes = truths.map(shapeOf);
  const mostWords = Math.max(...truths.map((truth) => truth.split(/\s+/).length)) + SPARE_WORDS;
  const isHeading = ({ start, end }: Span) =>
    /(?:^|\n)\*\*$/.test(textBefore(passage.text, start, 3)) &&
    /^\*\*:?\n/.test(passage.text.slice(end, end + 4));
  const alike = namesIn(passage).filter((span) => {
    const name = passage.slice(span);
    return (
      !isHeading(span) &&
      !subject.rewords(name) &&
      (hasShape(name, shapes) ||
        (name.endsWith('()') && known.some((member) => passage.slice(member).endsWith('()'))))
    );
  });

  return inOrder<Member>([
    ...known,
    ...afterSamePrefix(passage, known),
    ...plainEntries(passage, known, mostWords),
    ...alike,
    ...plainlyAlike(passage, shapes),
    ...atEnds(passage, subject, known),
  ]);
}

function arePaths(truths: readonly string[]): boolean {
  return truths.filter((truth) => isFilePath(normalPath(truth))).length * 2 >= truths.length;
}

/** What an answer does with the key's members, and with other things of their kind. What the question gives is no extra. */
export function readMembers(
  passage: Passage,
  subject: Subject,
  key: { gt: readonly string[]; rivals?: readonly string[] },
  asPaths = arePaths(key.gt),
): MemberClaim[] {
  const members = asPaths
    ? pathMembers(passage, key.gt)
    : nameMembers(passage, subject, key.gt, key.rivals ?? []);
  const isGiven = (member: Member) =>
    subject.gives(asPaths ? normalPath(passage.slice(member)) : passage.slice(member));

  const claims = readClaims(
    passage,
    members.filter((member) => member.index !== undefined || !isGiven(member)),
  );

  // A negation that governs every member describes the list, as in "These need no token:".
  const [first, ...others] = claims.filter(isOfKey);
  const isTogether = ({ context, series }: MemberClaim) =>
    context.lead === ''
      ? series === first?.series && NEGATIVE_QUESTION.test(subject.text)
      : context.lead === first?.context.lead;
  const isDescription =
    first?.isDenied && others.length > 0 && others.every((claim) => claim.isDenied && isTogether(claim));
  return isDescription
    ? claims.map((claim) => (isTogether(claim) ? { ...claim, isDenied: false } : claim))
    : claims;
}
