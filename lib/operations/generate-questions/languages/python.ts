import { posix } from 'node:path';
import type { SyntaxNode, Tree } from '@lezer/common';
import { parser } from '@lezer/python';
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

function readImport(statement: SyntaxNode, text: string): { from: string | undefined; imported: string[] } {
  const source = textOf(statement, text).replace(/#.*|[()\\]/g, ' ');
  const [, from, names = ''] = /^(?:from\s*([^\s]+)\s+)?import\s(.*)$/s.exec(source) ?? [];
  return { from, imported: names.split(',').flatMap((entry) => /\S+/.exec(entry)?.[0] ?? []) };
}

/** For each name that a statement imports, the modules that it may mean, likeliest first. */
function modulesOf(statement: SyntaxNode, text: string): string[][] {
  const { from, imported } = readImport(statement, text);

  if (from === undefined) return imported.map((name) => [name]);
  return imported.map((name) => [from.endsWith('.') ? from + name : `${from}.${name}`, from]);
}

function isSingleAssignment(node: SyntaxNode): boolean {
  return node.name === 'AssignStatement' && node.getChild(',') === null;
}

function statementsIn(parent: SyntaxNode | null): SyntaxNode[] {
  return childrenOf(parent).flatMap((node) => (node.name === 'DecoratedStatement' ? childrenOf(node) : node));
}

function signatureOf(node: SyntaxNode, text: string): Signature | undefined {
  const nameNode = node.getChild(GRAMMAR.name);
  if (!nameNode) return undefined;
  const named = { name: textOf(nameNode, text), offset: nameNode.from };

  if (node.name === 'FunctionDefinition')
    return { ...named, kind: 'function', parameters: node.getChild('ParamList') };
  if (node.name !== 'ClassDefinition') return undefined;

  // Overloads come before the definition that runs.
  const members = statementsIn(node.getChild('Body')).map((member) => signatureOf(member, text));
  const constructor = members.findLast((member) => member?.name === '__init__');
  return { ...named, kind: 'class', parameters: constructor?.parameters ?? null };
}

function signaturesOf(syntax: Tree, text: string): Signature[] {
  return statementsIn(syntax.topNode).flatMap((node) => signatureOf(node, text) ?? []);
}

export const python: Language = {
  extensions: ['.py'],
  importsAre: 'every import statement, also those inside functions and conditions',

  parse: (_path, text) => parser.parse(text),

  definitions: (syntax, text) => signaturesOf(syntax, text).map(definitionOf),

  classes(syntax, text) {
    return nodesNamed(syntax, 'ClassDefinition').flatMap((node) => {
      const name = node.getChild(GRAMMAR.name);
      // In `metaclass=Meta`, neither name is a base.
      const bases = childrenOf(node.getChild('ArgList'))
        .filter(
          ({ prevSibling, nextSibling }) => ![prevSibling?.name, nextSibling?.name].includes(GRAMMAR.equals),
        )
        .map((base) => lastNameOf(textOf(base, text)));
      return name ? { name: textOf(name, text), offset: name.from, bases: bases.filter(Boolean) } : [];
    });
  },

  importedNames(syntax, text, path, tree) {
    return nodesNamed(syntax, 'ImportStatement')
      .map((statement) => readImport(statement, text))
      .flatMap(({ from, imported }) =>
        from !== undefined && resolveModule(from, path, tree) ? imported : [],
      );
  },

  bindings(syntax, text) {
    // Python has no `const`, so a name in capitals is taken as a constant.
    const constants = statementsIn(syntax.topNode)
      .filter(isSingleAssignment)
      .flatMap((node) => bindingsIn(node, text, GRAMMAR))
      .filter(({ name }) => name === name.toUpperCase());

    return [
      ...constants,
      ...signaturesOf(syntax, text).flatMap((signature) => defaultsOf(signature, text, GRAMMAR)),
    ];
  },

  imports(syntax, text, path, tree) {
    const resolve = (modules: string[]) =>
      modules.map((module) => resolveModule(module, path, tree)).find((file) => file !== undefined) ?? [];

    return nodesNamed(syntax, 'ImportStatement')
      .flatMap((statement) => modulesOf(statement, text))
      .flatMap(resolve);
  },
};
