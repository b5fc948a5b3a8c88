import type { SyntaxNode, Tree } from '@lezer/common';
import type { FileTree } from '../../verify/file-tree.js';

/** A name bound to an expression: a top-level constant, or a parameter's default. */
export interface Binding {
  name: string;
  /** The expression as it is written. */
  value: string;
  offset: number;
  /** The function whose parameter it is. */
  owner?: string;
}

/** What the generator needs to know of a programming language. */
export interface Language {
  extensions: string[];
  /** The phrase that prompts use for the imports that `imports` finds, such as "relative imports". */
  importsAre: string;
  parse(path: string, text: string): Tree;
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

/** The defaults of a function's parameters. */
export function defaultsOf(definition: SyntaxNode, text: string, grammar: BindingGrammar): Binding[] {
  const name = definition.getChild(grammar.name);
  if (!name) return [];

  const defaults = bindingsIn(definition.getChild('ParamList'), text, grammar);
  return defaults.map((binding) => ({ ...binding, owner: textOf(name, text) }));
}
