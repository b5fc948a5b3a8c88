import { posix } from 'node:path';
import { childrenOf, fieldOf, nodesOfType, type SyntaxNode } from '../../../base/syntax.js';
import type { FileTree } from '../../verify/file-tree.js';
import {
  bindingIn,
  defaultsOf,
  definitionOf,
  lastNameOf,
  type Language,
  type Signature,
} from './language.js';

const EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'];
const CLASSES = ['class_declaration', 'abstract_class_declaration'];
const FUNCTIONS = ['function_declaration', 'generator_function_declaration', 'function_signature'];
const IMPORTERS = ['import_statement', 'export_statement', 'import_require_clause', 'call_expression'];

/** The relative path that a statement imports, or that a call of `import` or `require` does. */
function relativeImportOf(node: SyntaxNode | null): string | undefined {
  const isCall = /^(import|require)$/.test(fieldOf(node, 'function')?.text ?? '');
  const source = isCall ? childrenOf(fieldOf(node, 'arguments'))[0] : fieldOf(node, 'source');
  const specifier = source?.type === 'string' ? source.text.slice(1, -1) : '';
  return /^\.\.?(\/|$)/.test(specifier) ? specifier : undefined;
}

/** TypeScript imports `x.ts` as `x.js`, and bundlers allow no extension or a folder with an index. */
function resolveImport(specifier: string, importer: string, tree: FileTree): string | undefined {
  const target = posix.join(posix.dirname(importer), specifier);
  const stems = [target.replace(/\.[cm]?jsx?$/, ''), posix.join(target, 'index')];
  const guesses = stems.flatMap((stem) => EXTENSIONS.map((extension) => stem + extension));

  return [target, ...guesses].find((path) => tree.has(path));
}

function statementsOf(root: SyntaxNode): SyntaxNode[] {
  return childrenOf(root).flatMap((node) => (node.type === 'export_statement' ? childrenOf(node) : node));
}

function declaratorsOf(statement: SyntaxNode): SyntaxNode[] {
  return childrenOf(statement).filter(({ type }) => type === 'variable_declarator');
}

function signatureOf(node: SyntaxNode): Signature | undefined {
  const [declarator, another] = declaratorsOf(node);
  const name = fieldOf(declarator ?? node, 'name');
  if (!name || another || !name.type.endsWith('identifier')) return undefined;
  const named = { name: name.text, offset: name.startIndex };

  if (CLASSES.includes(node.type)) {
    const members = childrenOf(fieldOf(node, 'body'));
    const constructor = members.find((member) => fieldOf(member, 'name')?.text === 'constructor');
    return { ...named, kind: 'class', parameters: fieldOf(constructor, 'parameters') };
  }

  const body = declarator ? fieldOf(declarator, 'value') : node;
  const isFunction = [...FUNCTIONS, 'arrow_function', 'function_expression'].includes(body?.type ?? '');
  return isFunction ? { ...named, kind: 'function', parameters: fieldOf(body, 'parameters') } : undefined;
}

function signaturesOf(root: SyntaxNode): Signature[] {
  return statementsOf(root).flatMap((node) => signatureOf(node) ?? []);
}

/** JavaScript and TypeScript. Path aliases depend on a build's settings, so only relative imports are followed. */
export const javascript: Language = {
  extensions: EXTENSIONS,
  importsAre: 'every relative import, also type-only ones and re-exports',

  definitions: (root) => signaturesOf(root).map(definitionOf),

  classes(root) {
    return nodesOfType(root, ...CLASSES).flatMap((node) => {
      const name = fieldOf(node, 'name');
      const heritage = childrenOf(node).find(({ type }) => type === 'class_heritage')?.text ?? '';
      const base = /^extends\s+(\S+)/.exec(heritage)?.[1];
      return name ? { name: name.text, offset: name.startIndex, bases: base ? [lastNameOf(base)] : [] } : [];
    });
  },

  importedNames(root) {
    const imported = nodesOfType(root, 'import_statement')
      .filter((statement) => relativeImportOf(statement))
      .flatMap((statement) => nodesOfType(statement, 'import_specifier'));
    const required = nodesOfType(root, 'object_pattern')
      .filter(({ parent }) => relativeImportOf(fieldOf(parent, 'value')))
      .flatMap(childrenOf);

    return [...imported, ...required].flatMap(({ text }) => /^(?:type\s+)?([\w$]+)/.exec(text)?.[1] ?? []);
  },

  bindings(root) {
    const constants = statementsOf(root)
      .filter(({ firstChild }) => firstChild?.type === 'const')
      .flatMap(declaratorsOf)
      .flatMap(bindingIn)
      .map((binding) => ({ ...binding, value: binding.value.replace(/ as const$/, '') }));

    return [...constants, ...signaturesOf(root).flatMap(defaultsOf)];
  },

  imports(root, path, tree) {
    return nodesOfType(root, ...IMPORTERS)
      .flatMap((node) => relativeImportOf(node) ?? [])
      .flatMap((specifier) => resolveImport(specifier, path, tree) ?? []);
  },
};
