const COLOUR_CODE = /\p{Cc}\[[\d;]*m/gu;
/** Markdown's `\_`, but not that of a Windows path such as `src\app\_util.py`. */
const ESCAPED_UNDERSCORE = /\\_(?<!\\[a-z\d]\S{0,200})/gi;

/**
 * Normalises text that looks the same but differs in its characters. Terminals add colour codes, macOS may store an
 * accent as a separate code point, and web pages have no-break spaces.
 */
export function canonical(text: string): string {
  return text
    .replace(COLOUR_CODE, '')
    .normalize()
    .replace(/[\u00A0\u202F]/g, ' ');
}

/** Canonical text without Markdown's emphasis and code marks. */
export function plain(text: string): string {
  return canonical(text.replace(/[*`]/g, ''));
}

/** Plain text in lower case, with each run of white space and dashes made one space. */
export function folded(text: string): string {
  return plain(text)
    .toLowerCase()
    .replace(/[\s\u2010-\u2015-]+/g, ' ');
}

/** Text with one form for each character that has several: widths, quotation marks, minus signs and escapes. */
export function normalText(raw: string): string {
  return canonical(raw)
    .replace(/\r\n?/g, '\n')
    .replaceAll('\uFF0C', ', ')
    .normalize('NFKC')
    .replace(/[\u200B\u2060\uFEFF\0§]/g, '')
    .replace(/« ?| ?»|[\u201C-\u201F「」『』]/g, '"')
    .replace(/[\u2018-\u201B]/g, "'")
    .replace(/[\u2010\u2011\u2212]|(?<![\w)] ?)\u2013(?=\d)/g, '-')
    .replaceAll('İ', 'I')
    .replace(ESCAPED_UNDERSCORE, '_')
    .replace(/[ \t]{9,}/g, ' '.repeat(8));
}

/** The forms that matchers read. Each is made at most once, since an answer may be many megabytes. */
export class AnswerText {
  readonly plain: string;
  private foldedForm: string | undefined;
  private lowerForm: string | undefined;

  constructor(readonly raw: string) {
    this.plain = plain(raw);
  }

  get folded(): string {
    return (this.foldedForm ??= folded(this.raw));
  }

  /** Normal text in lower case, with its Markdown. */
  get lower(): string {
    return (this.lowerForm ??= normalText(this.raw).toLowerCase());
  }
}

/** A letter, digit or underscore in any script, for patterns with the `u` flag. */
export const WORD_CHARACTER = String.raw`[\p{L}\p{N}_]`;
