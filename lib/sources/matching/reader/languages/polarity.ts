/*
 * The words that answer a yes-or-no question by themselves. They are not kept by language, since an answer of one word
 * shows none.
 */

export const YES = `yes, yep, yeah, yup, true, correct, affirmative, indeed, absolutely, definitely, sí, si, sì, sim, oui, ja,
  jawohl, да, tak, evet, ya, có, हाँ, हां, نعم, はい, ええ, 是的?, 对的?, 会的?, 有的?, 可以, 能, 支持, 네, 예, 그렇습니다`;

export const NO = `no, nope, nah, false, incorrect, negative, never, not (?:at all|by default|out of the box),
  (?:absolutely|definitely|certainly) not, não, non, nein, нет, nee, nej, nie, hayır, tidak, không, नहीं, لا, いいえ, いえ,
  不(?:是的?|会的?|能|可以|支持|对)?, 没有, 否, 아니[요오], 아닙니다`;

/** Refuses the choice. */
export const NEITHER = `yes (?:and|or) no, yes/no, (?:it|that|this) depends(?! on \\S+ (?:for|to) ), depends(?= *(?:[.:,]|$)), sometimes, partly, partially,
  sí y no, sim e não, oui et non, ja und nein, jein, да и нет, depende, ça dépend, dipende, kommt darauf an, зависит, 場合によ, 取决于`;
