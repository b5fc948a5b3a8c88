import { posix } from 'node:path';
import type { SyntaxNode, Tree } from '@lezer/common';
import { parser } from '@lezer/javascript';
import type { FileTree } from '../../verify/file-tree.js';
import {
  bindingsIn,
  childrenOf,
  defaultsOf,
  definitionOf,
  lastNameOf,
  nodesNamed,
  textOf,
  type Language,
  type Signature,
} from './language.js';

const EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'];
const GRAMMAR = { name: 'VariableDefinition', annotation: 'TypeAnnotation', equals: 'Equals' };
/** What follows the braces of a relative import. */
const FROM_RELATIVE = /^\s*(from\s*|=\s*require\()['"]\./;

const typescript = parser.configure({ dialect: 'ts' });
const tsx = parser.configure({ dialect: 'ts jsx' });
const jsx = parser.configure({ dialect: 'jsx' });

function isSpecifier(string: SyntaxNode, text: string): boolean {
  const { parent, prevSibling } = string;
  if (['ImportDeclaration', 'DynamicImport', 'ImportType'].includes(parent?.name ?? '')) return true;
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

function statementsOf(syntax: Tree): SyntaxNode[] {
  return childrenOf(syntax.topNode).flatMap((node) =>
    node.name === 'ExportDeclaration' ? childrenOf(node) : node,
  );
}

function signatureOf(node: SyntaxNode, text: string): Signature | undefined {
  const nameNode = node.getChild(GRAMMAR.name);
  if (!nameNode) return undefined;
  const named = { name: textOf(nameNode, text), offset: nameNode.from };

  if (node.name === 'ClassDeclaration') {
    const methods = node.getChild('ClassBody')?.getChildren('MethodDeclaration') ?? [];
    const constructor = methods.find((method) => /^constructor\b/.test(textOf(method, text)));
    return { ...named, kind: 'class', parameters: constructor?.getChild('ParamList') ?? null };
  }

  const isOneVariable = node.name === 'VariableDeclaration' && node.getChild(',') === null;
  const assigned = isOneVariable
    ? (node.getChild('ArrowFunction') ?? node.getChild('FunctionExpression'))
    : null;
  const body = node.name === 'FunctionDeclaration' ? node : assigned;
  return body ? { ...named, kind: 'function', parameters: body.getChild('ParamList') } : undefined;
}

function signaturesOf(syntax: Tree, text: string): Signature[] {
  return statementsOf(syntax).flatMap((node) => signatureOf(node, text) ?? []);
}

/** The first name of each entry of `{ a, b as c, type D, e: f }`. */
function namesInBraces(braces: SyntaxNode, text: string): string[] {
  const entries = textOf(braces, text)
    .replace(/\/\/.*|\/\*[^]*?\*\//g, '')
    .slice(1, -1)
    .split(',');
  return entries.flatMap((entry) => /^\s*(?:type\s+)?([\w$]+)/.exec(entry)?.[1] ?? []);
}

/** JavaScript and TypeScript. Path aliases depend on a build's settings, so only relative imports are followed. */
export const javascript: Language = {
  extensions: EXTENSIONS,
  importsAre: 'every relative import, also type-only ones and re-exports',

  parse(path, text) {
    if (path.endsWith('.tsx')) return tsx.parse(text);
    return (path.endsWith('ts') ? typescript : jsx).parse(text);
  },

  definitions: (syntax, text) => signaturesOf(syntax, text).map(definitionOf),

  classes(syntax, text) {
    return nodesNamed(syntax, 'ClassDeclaration').flatMap((node) => {
      const [name, base] = [node.getChild(GRAMMAR.name), node.getChild('extends')?.nextSibling];
      if (!name) return [];
      return {
        name: textOf(name, text),
        offset: name.from,
        bases: base ? [lastNameOf(textOf(base, text))] : [],
      };
    });
  },

  importedNames(syntax, text) {
    const braces = [...nodesNamed(syntax, 'ImportGroup'), ...nodesNamed(syntax, 'ObjectPattern')];
    const isRelative = ({ to, parent }: SyntaxNode) => FROM_RELATIVE.test(text.slice(to, parent?.to));
    return braces.filter(isRelative).flatMap((node) => namesInBraces(node, text));
  },

  bindings(syntax, text) {
    const constants = statementsOf(syntax)
      .filter((node) => node.name === 'VariableDeclaration' && node.firstChild?.name === 'const')
      .flatMap((node) => bindingsIn(node, text, GRAMMAR))
      .map((binding) => ({ ...binding, value: binding.value.replace(/ as const$/, '') }));

    return [
      ...constants,
      ...signaturesOf(syntax, text).flatMap((signature) => defaultsOf(signature, text, GRAMMAR)),
    ];
  },

  imports(syntax, text, path, tree) {
    return nodesNamed(syntax, 'String')
      .filter((string) => isSpecifier(string, text))
      .map((string) => textOf(string, text).slice(1, -1))
      .filter((specifier) => /^\.\.?(\/|$)/.test(specifier))
      .flatMap((specifier) => resolveImport(specifier, path, tree) ?? []);
  },
};
