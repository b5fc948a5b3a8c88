import { posix } from 'node:path';
import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/javascript';
import type { FileTree } from '../../verify/file-tree.js';
import { bindingsIn, childrenOf, defaultsOf, nodesNamed, textOf, type Language } from './language.js';

const EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'];
const GRAMMAR = { name: 'VariableDefinition', annotation: 'TypeAnnotation', equals: 'Equals' };

const typescript = parser.configure({ dialect: 'ts' });
const tsx = parser.configure({ dialect: 'ts jsx' });
const jsx = parser.configure({ dialect: 'jsx' });

function isSpecifier(string: SyntaxNode, text: string): boolean {
  const { parent, prevSibling } = string;
  if (parent?.name === 'ImportDeclaration' || parent?.name === 'DynamicImport') return true;
  if (parent?.name === 'ExportDeclaration') return prevSibling?.name === 'from';

  const callee = parent?.name === 'ArgList' ? parent.prevSibling : null;
  return callee !== null && textOf(callee, text) === 'require';
}

/** TypeScript imports `x.ts` as `x.js`, and bundlers allow no extension or a folder with an index. */
function resolveImport(specifier: string, importer: string, tree: FileTree): string | undefined {
  const target = posix.join(posix.dirname(importer), specifier);
  const stems = [target.replace(/\.[cm]?jsx?$/, ''), posix.join(target, 'index')];
  const guesses = stems.flatMap((stem) => EXTENSIONS.map((extension) => stem + extension));

  return [target, ...guesses].find((path) => tree.has(path));
}

/** JavaScript and TypeScript. Path aliases depend on a build's settings, so only relative imports are followed. */
export const javascript: Language = {
  extensions: EXTENSIONS,
  importsAre: 'relative imports',

  parse(path, text) {
    if (path.endsWith('.tsx')) return tsx.parse(text);
    return (path.endsWith('ts') ? typescript : jsx).parse(text);
  },

  bindings(syntax, text) {
    const statements = childrenOf(syntax.topNode).flatMap((node) =>
      node.name === 'ExportDeclaration' ? childrenOf(node) : node,
    );

    return statements.flatMap((node) => {
      if (node.name === 'FunctionDeclaration') return defaultsOf(node, text, GRAMMAR);
      if (node.name !== 'VariableDeclaration' || node.firstChild?.name !== 'const') return [];

      const constants = bindingsIn(node, text, GRAMMAR);
      return constants.map((binding) => ({ ...binding, value: binding.value.replace(/ as const$/, '') }));
    });
  },

  imports(syntax, text, path, tree) {
    return nodesNamed(syntax, 'String')
      .filter((string) => isSpecifier(string, text))
      .map((string) => textOf(string, text).slice(1, -1))
      .filter((specifier) => /^\.\.?(\/|$)/.test(specifier))
      .flatMap((specifier) => resolveImport(specifier, path, tree) ?? []);
  },
};
