import type { SyntaxNode, Tree } from '@lezer/common';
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
  parse(path: string, text: string): Tree;
  definitions(syntax: Tree, text: string): Definition[];
  classes(syntax: Tree, text: string): Subclass[];
  /** The names that a file takes from other files of the tree, as those spell them. A library's are left out. */
  importedNames(syntax: Tree, text: string, path: string, tree: FileTree): string[];
  bindings(syntax: Tree, text: string): Binding[];
  /** The files of the tree that a file imports. */
  imports(syntax: Tree, text: string, path: string, tree: FileTree): string[];
}

export function textOf(node: SyntaxNode, text: string): string {
  return text.slice(node.from, node.to);
}

export function childrenOf(node: SyntaxNode | null): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

export function nodesNamed(syntax: Tree, name: string): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  syntax.iterate({
    enter(reference) {
      if (reference.name === name) nodes.push(reference.node);
    },
  });
  return nodes;
}

/** The node names that make up `name: Type = value` in a grammar. */
export interface BindingGrammar {
  name: string;
  annotation: string;
  equals: string;
}

/** Each `name = value` among a node's children, where the value stands alone up to a comma or the end. */
export function bindingsIn(parent: SyntaxNode | null, text: string, grammar: BindingGrammar): Binding[] {
  const parts = childrenOf(parent).filter((child) => child.name !== grammar.annotation);

  return parts.flatMap((name, index) => {
    const [equals, value, after] = parts.slice(index + 1, index + 4);
    const isBinding = name.name === grammar.name && equals?.name === grammar.equals;
    const standsAlone = after === undefined || /^[,;)]$|Comment$/.test(after.name);
    if (!isBinding || !value || !standsAlone) return [];

    return { name: textOf(name, text), value: textOf(value, text), offset: name.from };
  });
}

/** A definition, with the node that lists its parameters, or its constructor's. */
export interface Signature extends Definition {
  parameters: SyntaxNode | null;
}

export function definitionOf({ kind, name, offset }: Signature): Definition {
  return { kind, name, offset };
}

export function defaultsOf(signature: Signature, text: string, grammar: BindingGrammar): Binding[] {
  const owner = definitionOf(signature);
  return bindingsIn(signature.parameters, text, grammar).map((binding) => ({ ...binding, owner }));
}

/** `Base` for `module.Base[T]`. */
export function lastNameOf(expression: string): string {
  return /^(?:[\w$]+\.)*([\w$]+)(?:[[<]|$)/.exec(expression)?.[1] ?? '';
}
