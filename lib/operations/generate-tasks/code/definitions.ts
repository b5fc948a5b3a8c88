import { childrenOf, fieldOf, type SyntaxNode } from '../../../base/syntax.js';
import { excerptOf, type Excerpt } from './lines.js';

const FUNCTIONS = /^((generator_)?function|method|constructor)_(declaration|definition|item)$/;
const FUNCTION_VALUES = /^(arrow_function|function_expression|generator_function)$/;
const TYPES =
  /^(((abstract_)?class|interface|enum|record|type_alias)_(declaration|definition)|type_spec|(struct|enum|trait|type|impl)_item)$/;
const LONGEST_SIGNATURE = 1000;

/** A type, or a function that is not inside another. */
export interface Definition extends Excerpt {
  name: string;
  /** The type that it is a part of. */
  owner: string;
  isFunction: boolean;
  /** Its text up to its body, on one line. */
  signature: string;
}

/** A function that is a value has the name of what it is assigned to. */
function namedBy(node: SyntaxNode): SyntaxNode | null {
  if (!FUNCTION_VALUES.test(node.type))
    return FUNCTIONS.test(node.type) || TYPES.test(node.type) ? node : null;
  return fieldOf(node.parent, 'value', 'right')?.id === node.id ? node.parent : null;
}

/** Calls `visit` for each definition below a node, in any language. */
export function eachDefinition(
  path: string,
  parent: SyntaxNode,
  visit: (definition: Definition, node: SyntaxNode) => void,
  owner = '',
): void {
  for (const node of childrenOf(parent)) {
    const holder = namedBy(node);
    const name = fieldOf(holder, 'name', 'left', 'key', 'property', 'type')
      ?.text.replace(/<.*/s, '')
      .replace(/.*\./s, '');
    if (!holder || !name) {
      eachDefinition(path, node, visit, owner);
      continue;
    }

    const isFunction = !TYPES.test(node.type);
    const body = fieldOf(node, 'body');
    const head = body
      ? holder.text.slice(0, body.startIndex - holder.startIndex)
      : holder.text.replace(/\n.*/s, '');
    const signature = head
      .replace(/\s#.*/g, '')
      .replace(/\s+/g, ' ')
      .replace(/\s*(=>|[:{])?\s*$/, '')
      .slice(0, LONGEST_SIGNATURE);
    const receiver = /(\w+)(\[.*\])?\)$/.exec(fieldOf(node, 'receiver')?.text ?? '')?.[1];

    visit({ ...excerptOf(path, holder), name, owner: receiver ?? owner, isFunction, signature }, node);
    if (!isFunction) eachDefinition(path, node, visit, name);
  }
}

export function definitionsIn(path: string, root: SyntaxNode): Definition[] {
  const found: Definition[] = [];
  eachDefinition(path, root, (definition) => found.push(definition));
  return found;
}
