import type { ParsedQuestion } from './question.js';

/** A line of a file that the policy has been shown. */
export interface Line {
  path: string | null;
  number: number | null;
  text: string;
}

/** A path with no spaces or unusual characters, which can be told from the prose around it. */
const PATH = String.raw`(?:\.?/)?(?:[\w@.-]+/)*[\w@.-]*\w\.[A-Za-z]\w*`;
/** Any path with an extension. A sentence can match it too, so it is used only where a path is expected. */
const ANY_PATH = String.raw`[^\s:][^\t:]*\.[A-Za-z]\w*`;
/** `src/a.ts:12:text`, as grep prints a match. */
const MATCH = new RegExp(`^(${PATH}):(\\d+):(.*)$`);
const ANY_MATCH = new RegExp(`^(${ANY_PATH}):(\\d+):(.*)$`);
/** `<hit path="src/a.ts" lines="3-9">`, or any other tag with a path. */
const OPENING_TAG = /^<\w+ [^>]*?\bpath="([^"]+)"(?: lines="(\d+))?/;
/** A path that heads the lines below it: alone, or after a label or a heading's mark. */
const HEADING = new RegExp(
  `^\\s*(?:File: |[#=*-]+ ?)?[\`*]*(${PATH})(?::(\\d+))?[\`*]*(?::| [=-]+| [(—].*)?$`,
);
/** The heading of a file in Gemini CLI's search results, or in injected text. */
const LABELLED_HEADING = new RegExp(`^(?:File:|=====) (${ANY_PATH})(?: =====)?$`);
/** OpenCode's heading is a path and a colon, which only the line below it tells from a sentence. */
const HEADING_AND_LINE = new RegExp(`^(${ANY_PATH}):\\n +Line \\d+:`);
/** `NODE parse() [src=src/a.ts loc=L12]`, as Graphify lists a symbol. */
const GRAPH_NODE = /^NODE (.+?) \[src=(.+?) loc=L(\d+)/;
/** The ways in which the agents' tools number a line. */
const NUMBERED = /^\s*(?:Line |L)?(\d+)(?:[:→\t|]|[.-] )(.*)$/;
/** Longer lines are minified code or data. */
const LONGEST_LINE = 2000;

const relative = (path: string) => path.replace(/^\.\//, '');

/** The path, and perhaps the line number, of a heading, as the groups of a match. */
function headingIn(text: string, nextText = ''): RegExpExecArray | null {
  return (
    OPENING_TAG.exec(text) ??
    HEADING.exec(text) ??
    LABELLED_HEADING.exec(text) ??
    HEADING_AND_LINE.exec(`${text}\n${nextText}`)
  );
}

/** The lines in a tool's output or in injected text. `path` is their file, when that is known beforehand. */
export function linesIn(output: string, path: string | null = null): Line[] {
  const texts = output.split(/\r?\n/).map((line) => line.slice(0, LONGEST_LINE));
  const lines: Line[] = [];
  let place: Omit<Line, 'text'> = { path, number: path ? 1 : null };

  for (const [index, text] of texts.entries()) {
    const match = place.path === null ? ANY_MATCH : MATCH;
    const [, matchPath, matchNumber, matchText = ''] = match.exec(text) ?? [];
    const [, headPath, headNumber] = path ? [] : (headingIn(text, texts[index + 1]) ?? []);
    const [, number, numberedText = ''] = NUMBERED.exec(text) ?? [];
    const [, symbol = '', nodePath, nodeNumber] = GRAPH_NODE.exec(text) ?? [];

    if (nodePath) lines.push({ path: nodePath, number: Number(nodeNumber), text: symbol });
    else if (matchPath)
      lines.push({ path: relative(matchPath), number: Number(matchNumber), text: matchText });
    else if (headPath) place = { path: relative(headPath), number: headNumber ? Number(headNumber) : null };
    else if (number) lines.push({ ...place, number: Number(number), text: numberedText });
    else lines.push({ ...place, text });

    if (!headPath && place.number !== null) place.number += 1;
  }
  return lines;
}

export function keywordsIn({ text }: Line, { keywords }: ParsedQuestion): string[] {
  const lowered = text.toLowerCase();
  return keywords.filter((keyword) => lowered.includes(keyword));
}

/** The lines that have a keyword, best first and each once. Rare keywords and names from code count for more. */
export function rank(lines: Line[], question: ParsedQuestion): Line[] {
  const distinct = new Map(
    lines.toReversed().map((line) => [`${line.path ?? ''}\n${line.text.trim()}`, line]),
  );
  const found = [...distinct.values()]
    .toReversed()
    .map((line) => ({ line, keywords: keywordsIn(line, question) }));

  const weights = new Map(
    question.keywords.map((keyword, index) => {
      const frequency = found.filter(({ keywords }) => keywords.includes(keyword)).length;
      return [keyword, (index < question.identifiers.length ? 10 : 1) + 1 / Math.sqrt(frequency || 1)];
    }),
  );

  return found
    .map(({ line, keywords }) => ({
      line,
      score: keywords.reduce((sum, word) => sum + (weights.get(word) ?? 0), 0),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ line }) => line);
}
