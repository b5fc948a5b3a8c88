import { posix } from 'node:path';
import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import type { FileTree } from '../../verify/file-tree.js';
import { bindingsIn, childrenOf, defaultsOf, nodesNamed, textOf, type Language } from './language.js';

const GRAMMAR = { name: 'VariableName', annotation: 'TypeDef', equals: 'AssignOp' };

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

/** For each name that a statement imports, the modules that it may mean, likeliest first. */
function modulesOf(statement: SyntaxNode, text: string): string[][] {
  const source = textOf(statement, text).replace(/#.*|[()\\]/g, ' ');
  const [, from, names = ''] = /^(?:from\s*([^\s]+)\s+)?import\s(.*)$/s.exec(source) ?? [];
  const imported = names.split(',').flatMap((entry) => /\S+/.exec(entry)?.[0] ?? []);

  if (from === undefined) return imported.map((name) => [name]);
  return imported.map((name) => [from.endsWith('.') ? from + name : `${from}.${name}`, from]);
}

function isSingleAssignment(node: SyntaxNode): boolean {
  return node.name === 'AssignStatement' && node.getChild(',') === null;
}

export const python: Language = {
  extensions: ['.py'],
  importsAre: 'import statements',

  parse: (_path, text) => parser.parse(text),

  bindings(syntax, text) {
    const statements = childrenOf(syntax.topNode).flatMap((node) =>
      node.name === 'DecoratedStatement' ? childrenOf(node) : node,
    );

    return statements.flatMap((node) => {
      if (node.name === 'FunctionDefinition') return defaultsOf(node, text, GRAMMAR);
      if (!isSingleAssignment(node)) return [];

      // Python has no `const`, so a name in capitals is taken as a constant.
      return bindingsIn(node, text, GRAMMAR).filter(({ name }) => name === name.toUpperCase());
    });
  },

  imports(syntax, text, path, tree) {
    const resolve = (modules: string[]) =>
      modules.map((module) => resolveModule(module, path, tree)).find((file) => file !== undefined) ?? [];

    return nodesNamed(syntax, 'ImportStatement')
      .flatMap((statement) => modulesOf(statement, text))
      .flatMap(resolve);
  },
};
