import type { Token } from 'marked';
import type { MarkdownFile } from '../../../base/markdown-file.js';

/** A first- or second-level heading, with what follows it up to the next. */
export interface MarkdownSection {
  depth: number;
  title: string;
  line: number;
  blocks: Token[];
}

export async function sectionsOf({ body, bodyLine }: MarkdownFile): Promise<MarkdownSection[]> {
  const { lexer } = await import('marked');
  const sections: MarkdownSection[] = [];
  let line = bodyLine;

  for (const block of lexer(body)) {
    if (block.type === 'heading' && block.depth <= 2) {
      sections.push({ depth: Number(block.depth), title: String(block.text), line, blocks: [] });
    } else if (block.type !== 'space') {
      sections.at(-1)?.blocks.push(block);
    }
    line += block.raw.split('\n').length - 1;
  }
  return sections;
}

export function textOf(blocks: readonly Token[]): string {
  return blocks.map(({ raw }) => raw.trim()).join('\n\n');
}
