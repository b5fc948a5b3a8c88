import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import { roundRobin } from '../../../base/lists.js';
import { fileByFile, keyWith, type Draft, type QuestionType } from '../draft.js';
import { describeDefinition, landmarksOf } from '../landmarks.js';
import { stringsIn } from '../literals.js';
import type { Structure } from '../structure.js';

const FEWEST_MEMBERS = 2;
const MOST_MEMBERS = 12;

function isListable(members: string[]): boolean {
  const isRepeated = new Set(members.map((member) => member.toLowerCase())).size < members.length;
  return members.length >= FEWEST_MEMBERS && members.length <= MOST_MEMBERS && !isRepeated;
}

/** Skips a name that some file uses without importing it, since that file may get it in a way that is not parsed. */
function* importerDrafts(structure: Structure, path: string): Generator<Draft> {
  for (const definition of landmarksOf(structure, path)) {
    const users = structure.usersOf(definition.name).filter((user) => user !== path);
    const imports = (user: string) => structure.source(user).importedNames.includes(definition.name);
    if (!isListable(users) || !users.every(imports)) continue;

    yield {
      prompt: `Which source files, apart from tests, import ${describeDefinition(definition)} by name? Reply with only their paths, from the repository's root.`,
      key: keyWith('list', users),
      evidence: users,
      subjects: [definition.name],
    };
  }
}

function* subclassDrafts(structure: Structure, path: string): Generator<Draft> {
  for (const { name, kind } of landmarksOf(structure, path)) {
    const users = kind === 'class' ? structure.usersOf(name) : [];
    const classes = users.flatMap((user) =>
      structure.source(user).classes.map((each) => ({ ...each, user })),
    );
    const children = classes.filter(({ bases }) => bases.includes(name));
    const hasTheBase = (user: string) => user === path || structure.source(user).importedNames.includes(name);
    const names = children.map((child) => child.name);
    if (!isListable(names) || !children.every(({ user }) => hasTheBase(user))) continue;

    // An alias, a class with no name or one that the parser missed would be a member that the key lacks.
    const word = escapeRegExp(name);
    const signs = new RegExp(String.raw`\bextends\s+[\w.]*\b${word}\b`, 'g');
    const alias = new RegExp(String.raw`\b${word}\s+as\s+(?!${word}\b)|^\w+ = ${word}$`, 'm');
    const text = users.map((user) => structure.tree.text(user)).join('\n');
    if (alias.test(text) || (text.match(signs)?.length ?? 0) > names.length) continue;

    const others = classes.map((other) => other.name).filter((other) => other !== name);
    yield {
      prompt: `Which classes in the source code, apart from tests, inherit directly from \`${name}\`? Reply with only their names.`,
      key: keyWith('list', names, others),
      evidence: children.map(({ user, offset }) => structure.placeOf(user, offset)),
      subjects: [name],
    };
  }
}

function* constantDrafts(structure: Structure, path: string): Generator<Draft> {
  const constants = structure.source(path).bindings.filter(({ owner }) => !owner);

  for (const constant of constants) {
    const { name, offset } = constant;
    const members = stringsIn(constant);
    const change = new RegExp(String.raw`${escapeRegExp(name)}(\.(push|add|append|extend|update)\(| [+|]=)`);
    const isChanged = () =>
      structure.names.filesWith(name).some((file) => change.test(structure.tree.text(file)));
    if (!isListable(members) || !structure.names.isDefinedOnlyIn(name, path) || isChanged()) continue;

    yield {
      prompt: `Which values does the constant \`${name}\` list? Reply with only the values.`,
      key: keyWith('list', members, constants.flatMap(stringsIn)),
      evidence: [structure.placeOf(path, offset)],
      subjects: [name],
    };
  }
}

function* headingDrafts(structure: Structure, path: string): Generator<Draft> {
  const { headings } = structure.outline(path);
  const sections = headings.filter(({ depth }) => depth === 2);
  // Numbering and emoji before a title are not part of a right answer.
  const titleOf = ({ text }: { text: string }) => text.replace(/^[^\p{L}]+/u, '');
  const titles = sections.map(titleOf);
  // In an answer, a heading with a comma or a colon in it would read as two.
  if (!isListable(titles) || titles.some((title) => /^$|[,;:]/.test(title))) return;

  const title = structure.uniqueTitleOf(path);
  const others = headings.filter(({ depth }) => depth > 2).map(titleOf);
  yield {
    prompt: `Which second-level headings does ${title === undefined ? path : `the document titled "${title}"`} have? Reply with only the headings.`,
    key: keyWith('list', titles, others.filter(Boolean)),
    evidence: [`${path}:${sections[0]?.line ?? 1}`],
    subjects: [title ?? path],
  };
}

/** Files with the same extension in the same folder have the same category. */
const categoryOf = (path: string) => `${posix.dirname(path)}/*${posix.extname(path)}`;

function* folderDrafts({ sources, tree }: Structure): Generator<Draft> {
  const categories = new Map<string, string[]>(sources.map((path) => [categoryOf(path), []]));
  for (const path of tree.paths) categories.get(categoryOf(path))?.push(path);

  for (const members of [...categories.values()].filter(isListable)) {
    const [first = ''] = members;
    const folder = first.includes('/') ? `the folder ${posix.dirname(first)}` : "the repository's top folder";
    const names = members.map((path) => posix.basename(path));

    yield {
      prompt: `Which files with the extension ${posix.extname(first).slice(1)} lie directly in ${folder}? Reply with only their names.`,
      key: keyWith('list', names),
      evidence: members,
      subjects: [`${posix.dirname(first)}/`],
    };
  }
}

export const aggregate: QuestionType = {
  cls: 'T4',
  name: 'aggregate',
  needs: `list of ${FEWEST_MEMBERS} to ${MOST_MEMBERS} importers, subclasses, values, sections or files`,
  *drafts(structure) {
    const fromCode = [importerDrafts, subclassDrafts, constantDrafts].map((draftsOf) =>
      fileByFile(structure.sources, (path) => draftsOf(structure, path)),
    );

    yield* roundRobin(fromCode);
    yield* fileByFile(structure.documents, (path) => headingDrafts(structure, path));
    yield* folderDrafts(structure);
  },
};
