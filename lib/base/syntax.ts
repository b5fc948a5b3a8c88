import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { posix } from 'node:path';
import type { Node, Parser } from '@vscode/tree-sitter-wasm';
import { once, uniq } from 'es-toolkit';

export type SyntaxNode = Node;

/** TypeScript counts as JavaScript. */
export type LanguageName = 'javascript' | 'python' | 'go' | 'rust' | 'java';

/** By extension. Shell is parsed too, but is no language of a project. */
const FILE_TYPES: Record<string, { grammar: string; language?: LanguageName }> = {
  '.js': { grammar: 'javascript', language: 'javascript' },
  '.jsx': { grammar: 'javascript', language: 'javascript' },
  '.mjs': { grammar: 'javascript', language: 'javascript' },
  '.cjs': { grammar: 'javascript', language: 'javascript' },
  '.ts': { grammar: 'typescript', language: 'javascript' },
  '.mts': { grammar: 'typescript', language: 'javascript' },
  '.cts': { grammar: 'typescript', language: 'javascript' },
  '.tsx': { grammar: 'tsx', language: 'javascript' },
  '.py': { grammar: 'python', language: 'python' },
  '.go': { grammar: 'go', language: 'go' },
  '.rs': { grammar: 'rust', language: 'rust' },
  '.java': { grammar: 'java', language: 'java' },
  '.sh': { grammar: 'bash' },
};

export function languageNameOf(path: string): LanguageName | undefined {
  return FILE_TYPES[posix.extname(path)]?.language;
}

/** Parses a file by its extension. Its nodes are freed when `read` returns, so the result must hold none. */
export type ReadSyntax = <Result>(path: string, text: string, read: (root: SyntaxNode) => Result) => Result;

export const loadSyntax = once(async (): Promise<ReadSyntax> => {
  const require = createRequire(import.meta.url);
  const treeSitter = require('@vscode/tree-sitter-wasm') as typeof import('@vscode/tree-sitter-wasm');
  await treeSitter.Parser.init();

  const parsers = new Map<string | undefined, Parser>();
  for (const name of uniq(Object.values(FILE_TYPES).map(({ grammar }) => grammar))) {
    const file = require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`);
    parsers.set(
      name,
      new treeSitter.Parser().setLanguage(await treeSitter.Language.load(await readFile(file))),
    );
  }

  return (path, text, read) => {
    const tree = parsers.get(FILE_TYPES[posix.extname(path)]?.grammar)?.parse(text);
    if (!tree) throw new Error(`There is no grammar for ${path}.`);

    try {
      return read(tree.rootNode);
    } finally {
      tree.delete();
    }
  };
});

export function childrenOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return node?.namedChildren.filter((child) => child !== null) ?? [];
}

export function nodesOfType(root: SyntaxNode, ...types: string[]): SyntaxNode[] {
  return root.descendantsOfType(types).filter((node) => node !== null);
}

/** The first of these fields that a node has. */
export function fieldOf(node: SyntaxNode | null | undefined, ...names: string[]): SyntaxNode | null {
  return names.map((name) => node?.childForFieldName(name)).find(Boolean) ?? null;
}
