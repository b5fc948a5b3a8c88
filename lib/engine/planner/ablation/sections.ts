import type { Tokens } from 'marked';
import { lineAt } from '../../../base/document.js';
import type { Component } from '../../../runtime/setup/component.js';
import { splitFrontMatter } from '../../../runtime/setup/front-matter.js';
import type { SetupTree } from '../../../runtime/setup/tree.js';

export interface Section {
  /** `<file>#<heading>`, or `<file>:<line>` for one with no heading. */
  name: string;
  /** The words of one that has no heading. */
  detail: string | undefined;
  /** The file's text without it. */
  rest: string;
}

interface Block {
  start: number;
  heading?: string;
}

const slugOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '');

/** Where each heading, paragraph and list item begins. Code belongs to the block before it. */
async function blocksOf(file: string, text: string): Promise<Block[]> {
  const { marked } = await import('marked');
  const { body } = splitFrontMatter(file, text);
  const blocks: Block[] = [];
  let offset = text.length - body.length;

  const tokens = marked
    .lexer(body)
    .flatMap((each) => (each.type === 'list' ? (each as Tokens.List).items : each));
  for (const token of tokens) {
    const start = text.indexOf(token.raw.trim(), offset);
    if (start < 0 || token.type === 'space') continue;

    offset = start + token.raw.trim().length;
    if (token.type === 'heading') blocks.push({ start, heading: (token as Tokens.Heading).text });
    else if (token.type !== 'code') blocks.push({ start });
  }
  return blocks;
}

/** The text from each of `blocks` to the next, where that is more than a heading. */
function spansOf(text: string, blocks: Block[]) {
  return blocks
    .map((block, index) => ({ ...block, own: text.slice(block.start, blocks[index + 1]?.start) }))
    .filter(({ own, heading = '' }) => /[\p{L}\p{N}]/u.test(own.replace(heading, '')));
}

/** The sections of an instruction file. One that headings do not divide is divided into paragraphs and list items. */
export async function sectionsOf(tree: SetupTree, { name, place: { file } }: Component): Promise<Section[]> {
  const text = (await tree.text(file)).replaceAll('\r\n', '\n');
  const blocks = await blocksOf(file, text);
  const headed = spansOf(
    text,
    blocks.filter(({ heading }, index) => index === 0 || heading !== undefined),
  );
  const spans = headed.length > 1 ? headed : spansOf(text, blocks);

  return spans.map(({ start, own, heading = '' }) => {
    const slug = slugOf(heading);
    const isUnique =
      slug !== '' && spans.filter((other) => slugOf(other.heading ?? '') === slug).length === 1;
    return {
      name: isUnique ? `${name}#${slug}` : `${name}:${lineAt(text, start)}`,
      detail: isUnique ? undefined : own.trim().split('\n')[0],
      rest: text.slice(0, start) + text.slice(start + own.length),
    };
  });
}
