const MOST_MEMBER_WORDS = 3;
/** The comma of `1,200` divides nothing. */
const DIVIDER = /\s*(?:[;\n、]|,(?!\d{3}\b))\s*(?:(?:and|&) )?| (?:and|&) /;
/** A part with one of these is a piece of a sentence or of code. */
const NOT_A_NAME = /\b(?:it|they|is|are|was|not|no|then|but|if|when|which|with|or|by|to) |[[\]{}=]|\((?!\))/;

/** The members of a key that is a list in one cell: `301, 302 and 303`. */
export function membersOf(text: string): string[] | undefined {
  const members = text
    .replace(/[.;,]$/, '')
    .split(DIVIDER)
    .map((member) => member.trim().replace(/^(["'`])(.+)\1$/, '$2'));
  const isName = (member: string) =>
    /[\p{L}\d]/u.test(member) &&
    member.split(' ').length <= MOST_MEMBER_WORDS &&
    !NOT_A_NAME.test(member.toLowerCase());

  return members.length > 1 && members.every(isName) ? [...new Set(members)] : undefined;
}
