import type { Message } from '../conversation.js';

/** What agents wrap around a prompt. */
const AGENT_NOTE =
  /<((?:system[-_])?(?:reminder|notification)|(?:environment|session)_context|current_datetime)>[\s\S]*?<\/\1>/g;
/** A sentence about the form of the answer, which says nothing of its subject. */
const INSTRUCTION =
  /^(reply|answer|respond|cite|give|state|say|write|count every|if (it|there|the answer))\b/i;
const WORD = /[\p{L}\p{N}_]+(?:[./-][\p{L}\p{N}_]+)*/gu;
/** A name from code: camel case, an underscore, or a file's extension. */
const IDENTIFIER = /\p{Ll}\p{Lu}|_|\w\w\.\p{L}/u;
/** A word in capitals. It counts as a constant only in a question about one file; elsewhere it may be an acronym. */
const CAPITALS = /^\p{Lu}[\p{Lu}\p{N}]+$/u;
/** "in src/app.py" says where to look, and is not something to look for. In backticks, the path may have spaces. */
const NAMED_FILE = /\b(?:in|of) (?:`([^`]*\w\.[a-z]\w*)`|`?((?:[\w@.-]+\/)*[\w@.-]*\w\.[a-z]\w*)(?![\w(/]))/;
const ONE_WORD = /\b(reply|answer|respond|say)\b.*\b(one|single|the) word\b/i;
const ONLY = /\breply with only (?:the|its) (\w+)/i;
const CODE_NAME = /(?<=`)\w+(?=`)/g;
const MOST_KEYWORDS = 8;

const COMMON_WORDS = new Set(
  `about after all and any apart are before but call called calls can code could decide define defined defines did does
  each every file files for from function get gets had has have how implements inside into its keeps make makes many may
  method methods module name new not off one other our own path question rather repository set sets should some suppose
  than that the their them then there these they this those two under use used uses was were what when where which who
  why will with without would you your`.split(/\s+/),
);

export interface ParsedQuestion {
  wantsOneWord: boolean;
  /** The one thing that the reply is to be, such as "value". */
  wantsOnly: string | undefined;
  /** Whatever the prompt has before the question, such as injected files. */
  context: string;
  text: string;
  /** The file that the question is about. */
  file: string | undefined;
  /** The names in backticks, in order. */
  codeNames: string[];
  /** Names from code, as written. */
  identifiers: string[];
  /** The identifiers and the stems of other distinctive words, in lower case. */
  keywords: string[];
}

function stem(word: string): string {
  return word.toLowerCase().replace(/(?<=\p{L}{4})(ing|ed|es|s)$/u, '');
}

function promptOf(messages: Message[]): string {
  const replyAt = messages.findIndex((message) => message.role !== 'user');
  const opening = replyAt === -1 ? messages : messages.slice(0, replyAt);
  return opening
    .map((message) => message.text)
    .join('\n\n')
    .replace(AGENT_NOTE, '')
    .trim();
}

/** The question is the prompt's last paragraph that is more than instructions. */
export function readQuestion(messages: Message[]): ParsedQuestion {
  const paragraphs = promptOf(messages).split(/\n\s*\n/);
  const subjectOf = (paragraph: string) =>
    paragraph.split(/(?<=[.?!])\s+/).filter((sentence) => !INSTRUCTION.test(sentence));

  const last = paragraphs.at(-1) ?? '';
  const wantsOneWord = ONE_WORD.test(last) && !last.includes('?');
  const at = paragraphs.findLastIndex((paragraph) => subjectOf(paragraph).length > 0);
  const paragraph = paragraphs.at(at) ?? '';
  const text = subjectOf(paragraph).join(' ') || paragraph;
  const [, quotedFile, bareFile] = NAMED_FILE.exec(text) ?? [];
  const file = quotedFile ?? bareFile;
  const words = text.replace(NAMED_FILE, ' ').match(WORD) ?? [];

  const codeNames: string[] = text.match(CODE_NAME) ?? [];
  const isName = (word: string) =>
    codeNames.includes(word) || IDENTIFIER.test(word) || (file !== undefined && CAPITALS.test(word));
  const identifiers = [...new Set(words.filter(isName))];
  const others = words.filter(
    (word) => word.length > 2 && !isName(word) && !COMMON_WORDS.has(word.toLowerCase()),
  );
  const keywords = new Set([...identifiers.map((word) => word.toLowerCase()), ...others.map(stem)]);
  return {
    wantsOneWord,
    wantsOnly: ONLY.exec(last)?.[1],
    context: paragraphs.slice(0, at).join('\n\n'),
    text,
    file,
    codeNames,
    identifiers,
    keywords: [...keywords].slice(0, MOST_KEYWORDS),
  };
}
