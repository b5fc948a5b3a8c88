import { uniq } from 'es-toolkit';
import { isCode, isDistinctive } from '../code/kinds.js';
import { holds, wordsOf } from '../code/lines.js';
import type { PastChange } from './changes.js';
import { addedCode, type Edits } from './edits.js';
import type { Examples } from './examples.js';
import { requestIn } from './message.js';

const ENOUGH_LINES = 3;

const bullets = (lines: string[]) => lines.map((line) => `- ${line}`).join('\n');

/** The names of the functions and types that a change edits. */
export function editedNames({ sources }: Edits): string[] {
  return sources.flatMap(({ definitions, touched }) =>
    definitions.filter((each) => touched.some((row) => holds(each, row))).map(({ name }) => name),
  );
}

/** The lines that are the solution's own: neither the fixture's, nor signatures and messages that a prompt must give. */
export function solutionLines({ sources }: Edits, demands: string[]): string[] {
  const stated = demands.join('\n');
  const lines = sources
    .filter(({ path }) => isCode(path))
    .flatMap((source) =>
      addedCode([source])
        .map((line) => line.trim())
        .filter((line) => isDistinctive(line) && !source.before.includes(line)),
    );
  return uniq(lines).filter(
    (line) => !stated.includes(line.replace(/^(export |const )+|^['"`]|\s*(=> *)?[{:'"`,]*$/g, '')),
  );
}

/** Whether a text repeats most of a solution. Tests and solutions share a few lines by nature, such as those of a docstring. */
export function givesAway(text: string, solution: string[]): boolean {
  const repeated = solution.filter((line) => text.includes(line)).length;
  return repeated > solution.length / 2 && repeated >= Math.min(ENOUGH_LINES, solution.length);
}

export function demandsSection(demands: string[]): string[] {
  return demands.length > 0 ? ['## What the tests rely on', bullets(demands)] : [];
}

/** A prompt that needs no model. */
export function derivedPrompt(
  change: PastChange,
  edits: Edits,
  demands: string[],
  { blocks, unshown }: Examples,
): string {
  const open = wordsOf(
    [
      ...edits.tests.map(({ after }) => after),
      ...editedNames(edits),
      ...edits.sources.map(({ path }) => path),
    ].join('\n'),
  );
  const secret = new Set([...wordsOf(addedCode(edits.sources).join('\n'))].filter((word) => !open.has(word)));
  const { title, body } = requestIn(change, secret);

  return [
    `# Task: ${title ?? 'Make the project behave as these examples show'}`,
    ...(body ? [body] : []),
    ...(blocks.length > 0
      ? [
          '## Examples',
          'These should hold afterwards. Make the behaviour right in general, and keep the rest as it is.',
          ...blocks,
        ]
      : []),
    ...(unshown.length > 0
      ? ['These tests should pass too, and are too long to show:', bullets(unshown)]
      : []),
    ...demandsSection(demands),
  ].join('\n\n');
}
