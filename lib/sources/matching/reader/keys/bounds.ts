const COMPARISON = String.raw`(?:(?:more|fewer|less|greater|higher|lower|longer|shorter|larger|smaller|newer|older|later) than|(?<!(?:tries|spread|carried) )over|above|below|under|beyond|más de|menos de|mais de|plus de|moins de|più di|meno di|mehr als|weniger als|больше|меньше|более|менее|(?<![-=]|\n ?|^)>|<)`;
const BOUND = new RegExp(String.raw`(?<!\p{L})${COMPARISON} ?(?:python |node |version )?[*\x60$€£]*$`, 'u');
/** A negation, and the few words between it and the comparison. */
const DENIAL =
  /(?<![\p{L}'])(?:no|not|never|cannot|nothing|\w+n't|não|pas|non|nicht|nie|не)(?: (?!but|and|it|is )\p{L}+){0,3} $/u;

/**
 * The comparison that a text in lower case ends in. "More than 30" is not 30, but "will not follow more than 30" is.
 * The length includes any negation.
 */
export function boundBefore(before: string): { isDenied: boolean; length: number } | undefined {
  const bound = BOUND.exec(before);
  if (!bound) return undefined;

  const denial = DENIAL.exec(before.slice(0, bound.index));
  return { isDenied: denial !== null, length: before.length - (denial ?? bound).index };
}
