/** The names, signatures and messages that a change's tests demand, and that nobody could guess. */
import { posix } from 'node:path';
import { uniq } from 'es-toolkit';
import { git } from '../../../base/git.js';
import { listOf } from '../../../base/input-error.js';
import { isCode } from '../code/kinds.js';
import { asCode, wordsOf } from '../code/lines.js';
import { addedCode, type Edits, type SourceEdit } from './edits.js';

const LITERAL = /"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`\n]*)`/g;
const PLACEHOLDER = /\$?\{[^}]*\}|%[-+#\d.]*\w|\\./;
const SHORTEST_MESSAGE = 10;
const MOST_LISTED = 25;

const literalsIn = (text: string) =>
  [...text.matchAll(LITERAL)].map(([, double, single, template]) => double ?? single ?? template ?? '');
const withoutExtension = (path: string) => path.replace(/(\/(index|__init__|mod))?\.\w+$/, '');

function newFiles({ sources, tests }: Edits): string[] {
  const text = tests.map(({ after }) => after).join('\n');
  const words = wordsOf(text);
  const isNamed = (path: string) => {
    const name = posix.basename(withoutExtension(path));
    return text.includes(`/${name}`) || words.has(name) || tests.some((test) => test.path === path);
  };
  return sources
    .filter(({ isNew, path }) => isNew && isNamed(path))
    .map(({ path }) => `The new file ${asCode(path)}.`);
}

function newSignatures({ path, definitions, earlierDefinitions }: SourceEdit, used: Set<string>) {
  const earlier = new Set(earlierDefinitions.map(({ owner, signature }) => `${owner} ${signature}`));
  const isUsed = ({ name, owner }: (typeof definitions)[number]) =>
    used.has(/^(constructor|__init__)$/.test(name) ? owner : name);

  return definitions
    .filter((each) => isUsed(each) && !earlier.has(`${each.owner} ${each.signature}`))
    .map(({ signature, owner }) => ({
      signature,
      text: `${asCode(signature)}, ${owner ? `of ${asCode(owner)} ` : ''}in ${asCode(path)}.`,
    }));
}

/** The words that the tests and the solution share, and that the fixture has nowhere. */
async function newWords(root: string, fixture: string, shared: string[]): Promise<string[]> {
  if (shared.length === 0) return [];

  const search = [
    'grep',
    '-I',
    '-h',
    '--only-matching',
    '--word-regexp',
    '--fixed-strings',
    '--no-color',
    '--no-line-number',
    '-f',
    '-',
    fixture,
  ];
  // git grep fails when it finds none of them.
  const known = wordsOf(await git(root, search, { input: shared.join('\n') }).catch(() => ''));
  return shared.filter((word) => !known.has(word));
}

/** The texts that the solution adds and that a test looks for, whole or in part. */
function newMessages(sources: SourceEdit[], testCode: string): string[] {
  const expected = literalsIn(testCode).filter(({ length }) => length >= SHORTEST_MESSAGE);

  return sources.flatMap((source) =>
    literalsIn(addedCode([source]).join('\n')).filter((literal) => {
      const parts = literal
        .split(PLACEHOLDER)
        .filter((part) => part.trim().length >= SHORTEST_MESSAGE && /\w \w/.test(part));
      const isExpected = (part: string) =>
        testCode.includes(part.trim()) || expected.some((text) => part.includes(text));
      return parts.some((part) => isExpected(part) && !source.before.includes(part));
    }),
  );
}

/** One line for each. `fixture` is the commit before the change. */
export async function demandsOf(root: string, fixture: string, edits: Edits): Promise<string[]> {
  const testCode = addedCode(edits.tests).join('\n');
  const used = wordsOf(testCode);
  const code = edits.sources.filter(({ path }) => isCode(path));

  const named = wordsOf(testCode.replace(LITERAL, ''));
  const signatures = code.flatMap((source) => newSignatures(source, named));
  const messages = uniq(
    newMessages(code, testCode).map((message) => message.replace(/\$?\{[^}]*\}/g, '{…}')),
  );
  const stated = wordsOf([...signatures.map(({ signature }) => signature), ...messages].join(' '));
  const written = wordsOf(
    addedCode(code)
      .join('\n')
      .replace(/"""[^]*?"""/g, ''),
  );
  const words = await newWords(
    root,
    fixture,
    [...written].filter((word) => word.length > 2 && used.has(word) && !stated.has(word)),
  );

  return [
    ...newFiles(edits),
    ...uniq(signatures.map(({ text }) => text)).slice(0, MOST_LISTED),
    ...(words.length > 0
      ? [`The new name${words.length > 1 ? 's' : ''} ${listOf(words.slice(0, MOST_LISTED).map(asCode))}.`]
      : []),
    ...messages.slice(0, MOST_LISTED).map((message) => `The text ${asCode(message)}.`),
  ];
}
