/**
 * The words that show how an answer treats what it mentions. Each entry is a list of lower-case patterns with commas
 * between them. They match whole words, and `~` stands for any ending.
 */
export interface Cues {
  /** Rejects what follows: "not", "rather than". */
  not: string;
  /** Rejects what comes before: "is wrong". */
  notAfter: string;
  /** Looks like `not`, and is none: "not only". */
  notReally: string;
  /** Leaves something out of a list, from anywhere in its sentence. */
  excludes: string;
  /** What follows is no longer so. */
  past: string;
  now: string;
  /** Begins a new clause. */
  turn: string;
  and: string;
  or: string;
  also: string;
  /** What follows is given as the value or the place. */
  is: string;
  /** The same for what comes before, where the verb is last. */
  isAfter: string;
  /** Speaks of a case or an example. */
  condition: string;
  /** Speaks of what is only imagined, advised or planned, or is usual elsewhere. */
  unreal: string;
  /** Speaks of what a user may choose, as against what holds by default. */
  option: string;
  /** Says that the thing holds when nothing is chosen. */
  byDefault: string;
  /** Gives something the main part: "defined", "itself". */
  mainRole: string;
  /** Gives something a part on the side: "imports", "test". */
  sideRole: string;
  /** Those turns after which the writer's point comes: "but". */
  but: string;
  /** Draws a result from what came before: "so", "that is". */
  hence: string;
  /** Begins a clause that is a part of another statement, as in "clients that have no key". */
  embeds: string;
  /** Leaves a choice open: "which one". */
  undecided: string;
  /** Repeats what another source says. */
  reported: string;
  guess: string;
  /** Those guesses that still commit: "probably". */
  likely: string;
  /** Those ways of giving up that only say that the answer was not checked. */
  unchecked: string;
  /** Says that the writer has no answer. */
  givesUp: string;
  /** Tells where the writer looked. */
  looked: string;
  /** Takes back what was said before. */
  correction: string;
  /** Introduces the conclusion. */
  answer: string;
  /** With a colon, it introduces the answer itself, and nothing before it counts. */
  label: string;
  /** Says that something does not exist. */
  absent: string;
  /** Shows that a denial is of the whole subject, though it does not name it: "such", "anywhere". */
  whole: string;
  /** Shows that a denial is only of one place or one form: "in the README", "at first". */
  partial: string;
  /** Begins a sentence about what was asked, without naming it: "it". */
  pronoun: string;
  /** Makes little of what comes before it: "only calls", "is just". */
  minor: string;
  /** Words of conversation that are never an answer. */
  filler: string;
  /** A number after it is a position and not an amount: "line". */
  position: string;
  /** Reverses the direction of a step in a chain: "imported by". */
  reversed: string;
}

export interface Language {
  /** Frequent words, which identify the language and say nothing of a subject. */
  common: string;
  hasDecimalComma?: boolean;
  /** Its words have no spaces between them, or take particles, so that a cue may stand inside a run of letters. */
  isUnspaced?: boolean;
  /** Words for numbers, as `word=value`. A value of 100 or more, or marked `x`, multiplies what comes before it. */
  numbers: string;
  /** Words for units, as `pattern=unit`, with the units of `units.ts`. */
  units: string;
  cues: Partial<Cues>;
}
