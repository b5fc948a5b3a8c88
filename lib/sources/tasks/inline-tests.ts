/** Rust keeps tests in the files that they test. */
import { childrenOf, loadSyntax } from '../../base/syntax.js';

const MARKS_TEST = /^#\[\s*(cfg\(\s*(all\(\s*)?test\b|(\w+::)*test\b)/;
const COMES_BEFORE = ['attribute_item', 'line_comment', 'block_comment'];

export const mayHaveInlineTests = (path: string) => path.endsWith('.rs');

export interface InlineTests {
  /** The top-level items that are compiled only for tests. */
  tests: string;
  /** The rest of the file. */
  code: string;
  /** Whether a row, counted from 0, is one of the tests'. */
  hasRow: (row: number) => boolean;
}

export async function splitInlineTests(text: string): Promise<InlineTests> {
  const readSyntax = await loadSyntax();

  return readSyntax('a.rs', text, (root) => {
    const parts = { code: '', tests: '' };
    const ranges: [first: number, last: number][] = [];
    let from = 0;
    let firstRow = 0;
    let isTest = false;

    for (const node of childrenOf(root)) {
      isTest ||= node.type === 'attribute_item' && MARKS_TEST.test(node.text);
      if (COMES_BEFORE.includes(node.type)) continue;

      parts[isTest ? 'tests' : 'code'] += text.slice(from, node.endIndex);
      if (isTest) ranges.push([firstRow, node.endPosition.row]);

      from = node.endIndex;
      firstRow = node.endPosition.row + 1;
      isTest = false;
    }

    const hasRow = (row: number) => ranges.some(([first, last]) => row >= first && row <= last);
    return { code: parts.code + text.slice(from), tests: parts.tests, hasRow };
  });
}
