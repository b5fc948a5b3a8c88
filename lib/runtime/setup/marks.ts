/** A mark is a piece of a component's text by which it is recognised in a request. */
import { uniq } from 'es-toolkit';
import type { WatchedComponent } from '../../domain/setup.js';
import type { Component } from './component.js';

/** Agents escape or expand these. */
const BREAK = /["'<>&\\`\r\n]|\$\{?\w+\}?|@\S+/;
const SHORTEST = 8;
const LONGEST = 80;
const MOST_MARKS = 4;
const MOST_FOR_CHANGE = 12;

/** The runs of a text that reach a model unchanged. */
export function piecesOf(text: string): string[] {
  return uniq(text.split(BREAK).map((piece) => piece.trim())).filter(
    (piece) => piece.length >= SHORTEST && /\p{L}/u.test(piece),
  );
}

function longest(pieces: string[], count: number): string[] {
  return pieces.toSorted((a, b) => Math.min(b.length, LONGEST) - Math.min(a.length, LONGEST)).slice(0, count);
}

const allTextOf = ({ listing, text }: Component) => [...listing, text].join('\n');

/** What only `component` says. An edit in a long line is found by a window around the first place that differs. */
function changeMarks(component: Component, other: Component | undefined): string[] {
  const otherText = other ? allTextOf(other) : '';
  const windowOf = (piece: string) => {
    for (let start = 0; start < piece.length; start += LONGEST / 2) {
      const window = piece.slice(Math.max(0, Math.min(start, piece.length - LONGEST))).slice(0, LONGEST);
      if (!otherText.includes(window)) return window;
    }
    return [];
  };
  const own = (text: string) => longest(piecesOf(text).flatMap(windowOf), MOST_FOR_CHANGE / 2);
  return uniq([...own(component.listing.join('\n')), ...own(component.text)]);
}

/**
 * What a run needs to recognise each component. `changed` gives, for each one that the other arm lacks or has
 * otherwise, that arm's version.
 */
export function watched(
  components: Component[],
  changed = new Map<Component, Component | undefined>(),
): WatchedComponent[] {
  const uses = new Map<string, number>();
  for (const piece of components.flatMap((component) => piecesOf(allTextOf(component))))
    uses.set(piece, (uses.get(piece) ?? 0) + 1);

  return components.map((component) => {
    const { name, kind, detail, hook, offers, listing, text, loads } = component;
    const isLoaded = Object.keys(loads).length > 0;
    const marksIn = (source: string) => {
      const pieces = piecesOf(source);
      const unique = pieces.filter((piece) => uses.get(piece) === 1);
      // A copy of another file is taken for seen only if some agent loads it.
      return longest(unique.length > 0 || !isLoaded ? unique : pieces, MOST_MARKS).map((piece) =>
        piece.slice(0, LONGEST),
      );
    };

    return {
      name,
      kind,
      detail,
      hook,
      offers,
      onlyFor: hook || kind === 'mcp' ? Object.keys(loads) : undefined,
      marks: [...marksIn(listing.join('\n')), ...marksIn(text)],
      change: changed.has(component) ? changeMarks(component, changed.get(component)) : undefined,
    };
  });
}
