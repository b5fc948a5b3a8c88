import { escapeRegExp } from 'es-toolkit';
import { lineAt } from '../../base/document.js';
import { shortListOf } from '../../base/wording.js';
import type { LeakProbe } from '../../domain/item.js';
import { WindowIndex, type Overlap } from './window-index.js';

const FEWEST_LEAKED_WINDOWS = 3;
const MOST_WARNINGS = 5;
/** White space, with the comment or quote mark that begins a wrapped line. */
const GAP = String.raw`\s+(?:[*#/>]+\s*)?`;

export interface Leak {
  item: string;
  path: string;
  line: number;
  /** What the file does, as in `holds the leak term "x"`. */
  reason: string;
}

type NearMiss = Leak & { held: number };

export interface ScannedText {
  path: string;
  text: string;
}

/** Gives a function that finds the first occurrence of each leak term in a file. */
function termFinder(probes: readonly LeakProbe[]): (file: ScannedText) => Leak[] {
  const terms = probes.flatMap(({ item, terms }) =>
    terms.map((term) => {
      const source = term.trim().split(/\s+/).map(escapeRegExp).join(GAP);
      return { item, term, pattern: new RegExp(source, 'i') };
    }),
  );

  return ({ path, text }) =>
    terms.flatMap(({ item, term, pattern }) => {
      const offset = text.search(pattern);
      if (offset < 0) return [];
      return { item, path, line: lineAt(text, offset), reason: `holds the leak term "${term}"` };
    });
}

function isLeak({ held, passage }: Overlap): boolean {
  return held >= FEWEST_LEAKED_WINDOWS && held >= passage.windows / 2;
}

function describeOverlap({ path, text }: ScannedText, { passage, held, offset }: Overlap): Leak {
  const reason = `repeats ${held} of the ${passage.windows} five-word phrases of its prompt or note`;
  return { item: passage.item, path, line: lineAt(text, offset), reason };
}

/** Every warning goes into the report, so only the closest are spelt out. */
function warningsOf(nearMisses: NearMiss[]): string[] {
  const closest = nearMisses.toSorted((a, b) => b.held - a.held);
  const rest = closest.slice(MOST_WARNINGS).map(({ item }) => item);

  const warnings = closest
    .slice(0, MOST_WARNINGS)
    .map(
      ({ item, path, line, reason }) =>
        `Question "${item}": ${path}:${line} ${reason}. That is too few to be a leak, but text search will favour the file.`,
    );
  return rest.length > 0
    ? [...warnings, `Files also share a few phrases with ${shortListOf(rest)}.`]
    : warnings;
}

/** Finds the texts that give a question away. A lesser overlap is a warning. */
export async function scanForLeaks(
  probes: LeakProbe[],
  texts: AsyncIterable<ScannedText> | Iterable<ScannedText>,
): Promise<{ leaks: Leak[]; warnings: string[] }> {
  const index = new WindowIndex(probes);
  const findTerms = termFinder(probes);
  const leaks: Leak[] = [];
  const nearest = new Map<string, NearMiss>();

  for await (const file of texts) {
    leaks.push(...findTerms(file));

    for (const overlap of index.overlapsWith(file.text)) {
      const { held, passage } = overlap;
      if (isLeak(overlap)) {
        leaks.push(describeOverlap(file, overlap));
      } else if (held > (nearest.get(passage.item)?.held ?? 0)) {
        nearest.set(passage.item, { ...describeOverlap(file, overlap), held });
      }
    }
  }

  return { leaks, warnings: warningsOf([...nearest.values()]) };
}
