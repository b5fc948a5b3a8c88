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

const IMPORTS = ['import_statement', 'import_from_statement'];

/** The folder that a file's absolute imports start from: the one above its outermost package. */
function importRoot(folder: string, tree: FileTree): string {
  const isPackage = folder !== '.' && tree.has(`${folder}/__init__.py`);
  return isPackage ? importRoot(posix.dirname(folder), tree) : folder;
}

function resolveModule(name: string, importer: string, tree: FileTree): string | undefined {
  const folder = posix.dirname(importer);
  const dots = name.length - name.replace(/^\.+/, '').length;
  const roots =
    dots > 0 ? [posix.join(folder, '../'.repeat(dots - 1))] : [importRoot(folder, tree), '.', 'src'];

  return roots
    .map((root) => posix.join(root, ...name.slice(dots).split('.')))
    .flatMap((module) => [posix.join(module, '__init__.py'), `${module}.py`])
    .find((path) => tree.has(path));
}

function readImport(statement: SyntaxNode): { from: string | undefined; imported: string[] } {
  const source = statement.text.replace(/#.*|[()\\]/g, ' ');
  const [, from, names = ''] = /^(?:from\s*([^\s]+)\s+)?import\s(.*)$/s.exec(source) ?? [];
  return { from, imported: names.split(',').flatMap((entry) => /\S+/.exec(entry)?.[0] ?? []) };
}

/** For each name that a statement imports, the modules that it may mean, likeliest first. */
function modulesOf(statement: SyntaxNode): string[][] {
  const { from, imported } = readImport(statement);

  if (from === undefined) return imported.map((name) => [name]);
  return imported.map((name) => [from.endsWith('.') ? from + name : `${from}.${name}`, from]);
}

function statementsIn(parent: SyntaxNode | null): SyntaxNode[] {
  const wrappers = ['decorated_definition', 'expression_statement'];
  return childrenOf(parent).flatMap((node) => (wrappers.includes(node.type) ? childrenOf(node) : node));
}

function signatureOf(node: SyntaxNode): Signature | undefined {
  const name = fieldOf(node, 'name');
  if (!name) return undefined;
  const named = { name: name.text, offset: name.startIndex };

  if (node.type === 'function_definition')
    return { ...named, kind: 'function', parameters: fieldOf(node, 'parameters') };
  if (node.type !== 'class_definition') return undefined;

  // Overloads come before the definition that runs.
  const members = statementsIn(fieldOf(node, 'body')).map(signatureOf);
  const constructor = members.findLast((member) => member?.name === '__init__');
  return { ...named, kind: 'class', parameters: constructor?.parameters ?? null };
}

function signaturesOf(root: SyntaxNode): Signature[] {
  return statementsIn(root).flatMap((node) => signatureOf(node) ?? []);
}

export const python: Language = {
  extensions: ['.py'],
  importsAre: 'every import statement, also those inside functions and conditions',

  definitions: (root) => signaturesOf(root).map(definitionOf),

  classes(root) {
    return nodesOfType(root, 'class_definition').flatMap((node) => {
      const name = fieldOf(node, 'name');
      // In `metaclass=Meta`, neither name is a base.
      const bases = childrenOf(fieldOf(node, 'superclasses'))
        .filter(({ type }) => type !== 'keyword_argument')
        .map(({ text }) => lastNameOf(text));
      return name ? { name: name.text, offset: name.startIndex, bases: bases.filter(Boolean) } : [];
    });
  },

  importedNames(root, path, tree) {
    return nodesOfType(root, ...IMPORTS)
      .map(readImport)
      .flatMap(({ from, imported }) =>
        from !== undefined && resolveModule(from, path, tree) ? imported : [],
      );
  },

  bindings(root) {
    // Python has no `const`, so a name in capitals is taken as a constant.
    const constants = statementsIn(root)
      .filter((node) => node.type === 'assignment' && fieldOf(node, 'right')?.type !== 'expression_list')
      .flatMap(bindingIn)
      .filter(({ name }) => name === name.toUpperCase());

    return [...constants, ...signaturesOf(root).flatMap(defaultsOf)];
  },

  imports(root, path, tree) {
    const resolve = (modules: string[]) =>
      modules.map((module) => resolveModule(module, path, tree)).find((file) => file !== undefined) ?? [];

    return nodesOfType(root, ...IMPORTS)
      .flatMap(modulesOf)
      .flatMap(resolve);
  },
};
