/** Small faults of the kinds that people make, each within one line. */
import { childrenOf, fieldOf, nodesOfType, type SyntaxNode } from '../../../base/syntax.js';

/** A node, and the text that takes its place. */
export interface Mutation {
  node: SyntaxNode;
  text: string;
}

function bothWays(...pairs: string[]): Map<string, string> {
  return new Map(
    pairs
      .map((pair) => pair.split(' '))
      .flatMap(([a = '', b = '']) => [
        [a, b],
        [b, a],
      ]),
  );
}

const OPERATORS = bothWays('< <=', '> >=', '== !=', '=== !==', '&& ||', 'and or', '+ -', '+= -=');
const LOGICAL = ['&&', '||', 'and', 'or', '??'];
const TRUTHS = bothWays('true false', 'True False');
const TWINS = bothWays(
  'min max',
  'any all',
  'some every',
  'floor ceil',
  'first last',
  'push unshift',
  'pop shift',
  'lower upper',
  'startsWith endsWith',
  'startswith endswith',
  'starts_with ends_with',
  'HasPrefix HasSuffix',
  'TrimPrefix TrimSuffix',
  'indexOf lastIndexOf',
  'Index LastIndex',
  'lstrip rstrip',
  'partition rpartition',
  'toLowerCase toUpperCase',
  'ToLower ToUpper',
);

function ofOperator(node: SyntaxNode): Mutation[] {
  const [left, operator, right, more] = node.children;
  if (!left || !operator || !right || more) return [];

  // A sign changes only beside a number, since `+` also joins texts.
  const isSum = /^[+-]/.test(operator.text);
  const twin = !isSum || /^\d/.test(right.text) ? OPERATORS.get(operator.text) : undefined;
  return [
    ...(twin ? [{ node: operator, text: twin }] : []),
    ...(LOGICAL.includes(operator.text) ? [left, right].map(({ text }) => ({ node, text })) : []),
  ];
}

function ofNegation(node: SyntaxNode): Mutation[] {
  const [operand] = childrenOf(node);
  return operand && /^(!|not\b)/.test(node.text) ? [{ node, text: operand.text }] : [];
}

function ofNumber(node: SyntaxNode): Mutation[] {
  if (!/^\d$/.test(node.text)) return [];
  return [{ node, text: node.text === '0' ? '1' : String(Number(node.text) - 1) }];
}

function ofTruth(node: SyntaxNode): Mutation[] {
  const twin = TRUTHS.get(node.text);
  const isEndless =
    /^while\W*(true|True)/.test(node.parent?.text ?? '') ||
    /^while\W*true/.test(node.parent?.parent?.text ?? '');
  return twin && !isEndless ? [{ node, text: twin }] : [];
}

function ofCall(node: SyntaxNode): Mutation[] {
  const callee = fieldOf(node, 'function', 'name');
  const name = fieldOf(callee, 'property', 'attribute', 'field') ?? callee;
  const twin = TWINS.get(name?.text ?? '');

  const list = fieldOf(node, 'arguments');
  const [first, second, third] = childrenOf(list);
  const isPair = !third && first?.type === 'identifier' && second?.type === 'identifier';
  return [
    ...(name && twin ? [{ node: name, text: twin }] : []),
    ...(list && isPair ? [{ node: list, text: `(${second.text}, ${first.text})` }] : []),
  ];
}

/** A forgotten call or assignment, where others remain beside it. */
function ofStatement(node: SyntaxNode): Mutation[] {
  const isStep =
    node.type === 'assignment_statement' ||
    /call|invocation|assignment/.test(node.firstNamedChild?.type ?? '');
  const others = childrenOf(node.parent).filter(
    ({ type, id }) => id !== node.id && !type.endsWith('comment'),
  );
  // In Python an assignment also declares its variable, so removing it would only cause a NameError.
  const declares = node.firstNamedChild?.type === 'assignment' && /^[\w, ]+[:=]/.test(node.text);
  return isStep && !declares && others.length > 0 ? [{ node, text: '' }] : [];
}

const MUTATORS: [types: string, mutate: (node: SyntaxNode) => Mutation[]][] = [
  ['binary_expression binary_operator boolean_operator comparison_operator augmented_assignment', ofOperator],
  ['unary_expression not_operator', ofNegation],
  ['number integer int_literal integer_literal decimal_integer_literal', ofNumber],
  ['true false', ofTruth],
  ['call call_expression method_invocation', ofCall],
  ['expression_statement assignment_statement', ofStatement],
];

/** The faults that a function's body could have, by their kinds. */
export function mutationsIn(body: SyntaxNode): Mutation[][] {
  return MUTATORS.map(([types, mutate]) =>
    nodesOfType(body, ...types.split(' '))
      .flatMap(mutate)
      .filter(({ node }) => node.startPosition.row === node.endPosition.row),
  );
}
