import type { Mark } from '../../checklist.js';
import { Surroundings } from '../context.js';
import { NEITHER, NO, YES } from '../languages/polarity.js';
import { Passage } from '../passage.js';
import { contentStems, type Subject } from '../subject.js';
import { right, unsure, wrong } from '../verdict.js';
import { SPACED_LETTER } from '../vocabulary.js';

const MOST_SENTENCES = 100;

const anyOf = (list: string) => `(?:${list.split(/,\s+/).join('|')})`;
const STOP = String.raw`(?= *(?:[.,;:!。、(—–،]|- |$))`;
/** "No" needs a stop after it, or it begins "No idea" or "No timeout is set". */
const PARTICLE = new RegExp(
  String.raw`^(?:(?<yes>${anyOf(YES)}${STOP}|yes(?= (?!and no|or no)))|${anyOf(NO)}${STOP}|no(?= (?:it|they) ))`,
  'u',
);
/** What may stand before the word: a bullet, a label, a correction or a mild reservation. */
const LEAD_IN =
  /^[^\p{L}\d]*(?:(?:[^.:]{0,20}(?:answer|respuesta|resposta|réponse|risposta|antwort|ответ|答案|回答|tl;dr|verdict)(?: is:?| ?:)|(?:based on|according to|from|looking at|after reading) [^,]{1,80},|in short|by default|actually|wait|sorry|correction|well|so|probably)[,:]? *)*/u;
const UNDECIDED = new RegExp(`(?<!${SPACED_LETTER})${anyOf(NEITHER)}(?!${SPACED_LETTER})`, 'u');
const AUXILIARY = 'do|does|did|is|are|was|were|can|could|will|would|should|must|has|have';
const ELLIPSIS = new RegExp(
  String.raw`^(?:it|they|there|you|we) (?:(?:${AUXILIARY})(?<not>n't| ?not)?|(?<short>can't|won't))(?: by default)?$`,
);
const CLOSED_QUESTION = new RegExp(
  String.raw`(?:^|[.,:] )(?:${AUXILIARY})(?:n't)? |true or false|yes or no|whether`,
  'i',
);
const OPEN_QUESTION = /^(?:(?:in|to|for|by) )?(?:what|which|where|how|who)\b/i;
/** Words that make a statement hold only in some cases. */
const LIMITING = /\b(?:can|could|may|might|should|would|only|if|when|unless|or|was|were|used to)\b/g;
const EMPHASIS = /\b(?:by default|automatically|indeed|actually|them|at all)\b/g;

export interface YesNoKey {
  isYes: boolean;
  /** What follows the word, as in "Yes, through an adapter". */
  reason: string;
}

function particleOf(sentence: string): { isYes: boolean; rest: string } | undefined {
  const text = sentence.replace(LEAD_IN, '');
  const match = PARTICLE.exec(text);
  return match ? { isYes: match.groups?.yes !== undefined, rest: text.slice(match[0].length) } : undefined;
}

/** A key that answers a closed question. To "What is the default?", `no` and `true` are values like any other. */
export function yesNoKey(text: string, subject: Subject): YesNoKey | undefined {
  const lower = text.toLowerCase().replace(/^y$/, 'yes').replace(/^n$/, 'no');
  const particle = particleOf(lower);
  if (!particle || OPEN_QUESTION.test(subject.text)) return undefined;

  const reason = particle.rest.replace(/^[^\p{L}\d]+/u, '');
  const isPlain = reason === '' && !/^(?:true|false|never|negative|[yn])\W*$/i.test(text);
  return isPlain || CLOSED_QUESTION.test(subject.text) ? { isYes: particle.isYes, reason } : undefined;
}

/** What a sentence answers when it only says the question again, or denies it. Any word of its own may reverse it. */
function restated({ words }: Passage, subject: Subject, sentence: string): boolean | undefined {
  const breaks = words.pattern('restatement break', () => `[;:(—–]| - |,? ${words.source('turn')}`);
  const [clause = '', ...later] = sentence.replace(/^[^\p{L}\d]+|[.!。\s]+$/gu, '').split(breaks);
  const question = subject.text.toLowerCase();
  if (words.has('not', question.replace(/yes or no|or not/, ''))) return undefined;

  const ellipsis = ELLIPSIS.exec(clause.trim());
  const denials = words.all('not', clause).length;
  const stems = [...contentStems(words.without('not', clause.replace(EMPHASIS, ' ')), words)];
  const asked = [...contentStems(question.replace(EMPHASIS, ' '), words)];
  const places = stems.map((stem) => asked.indexOf(stem));
  const numbersOf = (text: string) => (text.match(/\d+/g) ?? []).join();
  const isLimited = (clause.match(LIMITING) ?? []).some((word) => !subject.gives(word));
  // "It" stands for the question's subject, however many words that has.
  const leftOut = /^(?:it|they) /.test(clause) && places.includes(asked.length - 1) ? 2 : 1;
  const isSame =
    !places.includes(-1) &&
    stems.length >= Math.max(1, asked.length - leftOut) &&
    numbersOf(clause) === numbersOf(question);
  if (!ellipsis && (!isSame || isLimited || denials > 1)) return undefined;
  if (denials > 0) return false;

  // "B calls A" does not answer whether A calls B.
  const isInOrder = places.every((place, index) => place > (places[index - 1] ?? -1));
  const isPassive = /\b(?:is|are) \w+ed\b/.test(clause);
  return (isInOrder || isPassive) && !words.has('not', later.join(' ')) ? true : undefined;
}

/** The sentences from the answer's last conclusion or correction that says yes or no. Otherwise all. */
function finalSentences(passage: Passage): string[] {
  const { words } = passage;
  const around = new Surroundings(passage, []);
  const sentences = around.sentences
    .slice(0, MOST_SENTENCES)
    .map(({ start, end }) => around.between(start, end).trim())
    .filter((sentence) => /\p{L}/u.test(sentence) && !/\?$|^#* ?(?:short )?answer:?$/.test(sentence))
    .map((sentence) => sentence.replace(/^no,? (?=wait)/, ''));
  const last = sentences.findLastIndex(
    (sentence) =>
      particleOf(sentence) && (words.has('answer', sentence) || words.has('correction', sentence)),
  );
  return sentences.slice(Math.max(0, last));
}

/** True for yes and false for no. A mark when the answer gives neither. */
function polarityOf(passage: Passage, subject: Subject): boolean | Mark {
  const sentences = finalSentences(passage);
  const [first] = sentences;
  if (first === undefined) return wrong('it gives no answer');
  if (UNDECIDED.test(first)) return unsure('it says that it depends');

  const particles = sentences.flatMap((sentence) => particleOf(sentence) ?? []);
  const statements = [particleOf(first)?.rest ?? first, ...sentences.slice(1)].flatMap(
    (sentence) => restated(passage, subject, sentence) ?? [],
  );
  const said = new Set([...particles.map(({ isYes }) => isYes), ...statements]);
  // "It does not verify them" is no giving up, and "I found none" may be a no.
  const givesUp =
    passage.words.has('givesUp', first) &&
    !/find|locate|see|(?:does|do|will)(?: not|n't) (?!know)/.test(first);

  if (said.size > 1) return unsure('it says both yes and no');
  if (givesUp && (said.size > 0 || sentences.length > 1)) return unsure('it says that it does not know');
  if (givesUp) return wrong('it gives no answer');
  return [...said][0] ?? unsure('it says neither yes nor no');
}

/** Reads an answer to a closed question by whether it affirms or denies. */
export function markYesNo(passage: Passage, subject: Subject, key: YesNoKey): Mark {
  const polarity = polarityOf(passage, subject);
  if (typeof polarity !== 'boolean') return polarity;
  if (polarity !== key.isYes) return wrong(`it answers ${polarity ? 'yes' : 'no'}`);

  const given = contentStems(`${subject.text} ${passage.text}`);
  const reason = new Passage(key.reason);
  const needed = contentStems(reason.words.without('not', reason.lower));
  const hasReason =
    [...needed].every((stem) => given.has(stem)) &&
    (key.reason.match(/\d+/g) ?? []).every((number) => passage.text.match(/\d+/g)?.includes(number));
  return hasReason ? right() : unsure("it agrees with the key's yes or no, and may lack its reason");
}
