import { fileTokens } from '../../../sources/matching/paths.js';
import { fileByFile, keyWith, type Draft, type QuestionType } from '../draft.js';
import { referTo } from '../landmarks.js';
import type { Structure } from '../structure.js';

const HEADER_LINES = 30;
/** A comment or docstring line that begins with the tag. */
const LINK_TAG = /^[\s/*#"']*@(?:gs-links|links|docs?|see)\b:?(.*)/;
const DOCUMENT = /\.(md|mdx|rst|adoc|txt)$/i;

function draftsOf(structure: Structure, path: string): Draft[] {
  const tagged = structure.tree
    .text(path)
    .split('\n', HEADER_LINES)
    .map((text, index) => ({ line: index + 1, links: fileTokens(LINK_TAG.exec(text)?.[1] ?? '') }))
    .map(({ line, links }) => ({ line, links: links.filter((link) => DOCUMENT.test(link)) }))
    .filter(({ links }) => links.length > 0);

  const documents = [...new Set(tagged.flatMap(({ links }) => links))];
  if (documents.length === 0) return [];

  const { phrase, subject } = referTo(structure, path);
  return [
    {
      prompt: `Which documents govern ${phrase}, according to the links in its header? Reply with only the documents' paths.`,
      key: keyWith('list', documents),
      evidence: tagged.map(({ line }) => `${path}:${line}`),
      subjects: [subject],
    },
  ];
}

export const crossLink: QuestionType = {
  cls: 'T5',
  name: 'cross-link',
  needs: 'source file whose header names a document in a @gs-links, @links, @docs or @see tag',
  drafts: (structure) => fileByFile(structure.sources, (path) => draftsOf(structure, path)),
};
