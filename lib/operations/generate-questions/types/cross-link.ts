import { fileTokens } from '../../../sources/matching/paths.js';
import { fileByFile, type Draft, type QuestionType } from '../draft.js';
import type { Structure } from '../structure.js';

const HEADER_LINES = 30;
/** A comment or docstring line that begins with the tag. */
const LINK_TAG = /^[\s/*#"']*@(?:gs-links|links|docs?|see)\b:?(.*)/;
const DOCUMENT = /\.(md|mdx|rst|adoc|txt)$/i;

function draftsOf({ tree }: Structure, path: string): Draft[] {
  const tagged = tree
    .text(path)
    .split('\n', HEADER_LINES)
    .map((text, index) => ({ line: index + 1, links: fileTokens(LINK_TAG.exec(text)?.[1] ?? '') }))
    .map(({ line, links }) => ({ line, links: links.filter((link) => DOCUMENT.test(link)) }))
    .filter(({ links }) => links.length > 0);

  const documents = [...new Set(tagged.flatMap(({ links }) => links))];
  if (documents.length === 0) return [];

  return [
    {
      prompt: `Which documents govern ${path}, according to the project's traceability links? Reply with only the documents' paths.`,
      grader: { type: 'set', gt: documents },
      evidence: tagged.map(({ line }) => `${path}:${line}`),
      answer: documents.join(', '),
    },
  ];
}

export const crossLink: QuestionType = {
  cls: 'T5',
  name: 'cross-link',
  needs: 'source file whose header names a document in a @gs-links, @links, @docs or @see tag',
  drafts: (structure) => fileByFile(structure.sources, (path) => draftsOf(structure, path)),
};
