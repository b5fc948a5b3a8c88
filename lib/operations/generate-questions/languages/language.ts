import { childrenOf, fieldOf, type SyntaxNode } from '../../../base/syntax.js';
import type { FileTree } from '../../verify/file-tree.js';

/** A top-level class or function. */
export interface Definition {
  kind: 'class' | 'function';
  name: string;
  offset: number;
}

/** A named class at any depth, with the last name of each class that it inherits from directly. */
export interface Subclass {
  name: string;
  bases: string[];
  offset: number;
}

/** A name bound to an expression: a top-level constant, or a parameter's default. */
export interface Binding {
  name: string;
  /** The expression as it is written. */
  value: string;
  offset: number;
  /** The function whose parameter it is, or the class whose constructor has it. */
  owner?: Definition;
}

/** What the generator needs to know of a programming language. */
export interface Language {
  extensions: string[];
  /** How prompts describe the imports that `imports` finds, so that the reader counts the same ones. */
  importsAre: string;
  definitions(root: SyntaxNode): Definition[];
  classes(root: SyntaxNode): Subclass[];
  /** The names that a file takes from other files of the tree, as those spell them. A library's are left out. */
  importedNames(root: SyntaxNode, path: string, tree: FileTree): string[];
  bindings(root: SyntaxNode): Binding[];
  /** The files of the tree that a file imports. */
  imports(root: SyntaxNode, path: string, tree: FileTree): string[];
}

/** The binding that a declarator, an assignment or a parameter makes, if it gives one plain name a value. */
export function bindingIn(node: SyntaxNode): Binding[] {
  const [name, value] = [fieldOf(node, 'name', 'pattern', 'left'), fieldOf(node, 'value', 'right')];
  if (name?.type !== 'identifier' || !value || value.type === 'assignment') return [];
  return [{ name: name.text, value: value.text, offset: name.startIndex }];
}

/** A definition, with the node that lists its parameters, or its constructor's. */
export interface Signature extends Definition {
  parameters: SyntaxNode | null;
}

export function definitionOf({ kind, name, offset }: Signature): Definition {
  return { kind, name, offset };
}

export function defaultsOf(signature: Signature): Binding[] {
  const owner = definitionOf(signature);
  return childrenOf(signature.parameters)
    .flatMap(bindingIn)
    .map((binding) => ({ ...binding, owner }));
}

/** `Base` for `module.Base[T]`. */
export function lastNameOf(expression: string): string {
  return /^(?:[\w$]+\.)*([\w$]+)(?:[[<]|$)/.exec(expression)?.[1] ?? '';
}
