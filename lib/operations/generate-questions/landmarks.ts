/** Ways for a prompt to point at code without naming its file. */
import { hintsAt } from './giveaways.js';
import type { Definition } from './languages/language.js';
import type { Structure } from './structure.js';

/** A file as a prompt refers to it, and the name or path that the phrase quotes. */
export interface FileReference {
  phrase: string;
  subject: string;
}

/** The classes and functions of a file that are defined nowhere else. Those that do not hint at the file come first. */
export function* landmarksOf(structure: Structure, path: string): Generator<Definition> {
  const rank = ({ name }: Definition) => 2 * Number(hintsAt(name, path)) + Number(name.startsWith('_'));

  for (const definition of structure.source(path).definitions.toSorted((a, b) => rank(a) - rank(b))) {
    if (structure.names.isDefinedOnlyIn(definition.name, path)) yield definition;
  }
}

export function describeDefinition({ kind, name }: Definition): string {
  return `the ${kind} \`${name}\``;
}

/** Refers to a file by something that only it defines, or else by its path. */
export function referTo(structure: Structure, path: string): FileReference {
  const [landmark] = landmarksOf(structure, path);
  if (!landmark) return { phrase: path, subject: path };
  return { phrase: `the file that defines \`${landmark.name}\``, subject: landmark.name };
}
