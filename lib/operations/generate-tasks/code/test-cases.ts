import { maxBy } from 'es-toolkit';
import { childrenOf, fieldOf, nodesOfType, type SyntaxNode } from '../../../base/syntax.js';
import { excerptOf, type Excerpt } from './lines.js';

export interface TestCase extends Excerpt {
  /** The longest part of its name that is fixed text. */
  name: string;
  /** Likewise, of the groups that it is in. */
  groups: string[];
  /** The rows at which those begin. */
  groupRows: number[];
}

/** What a title leaves to be filled in, as in `${name}`, `%s` and `$name`, or an escape. */
const VARIABLE_PART = /\$\{[^}]*\}|%\w|\$\w+|\\./;

function titleOf(call: SyntaxNode): string {
  const [title] = childrenOf(fieldOf(call, 'arguments'));
  if (!title?.type.endsWith('string')) return '';

  const parts = title.text.slice(1, -1).split(VARIABLE_PART);
  return maxBy(parts, ({ length }) => length)?.trim() ?? '';
}

/** Undefined when the node is no test. The cases are those of JavaScript, Rust, Java, Go and Python. */
function nameOf(node: SyntaxNode): string | undefined {
  const name = fieldOf(node, 'name')?.text ?? '';

  switch (node.type) {
    case 'call_expression':
      return /^(it|test|specify)\b/.test(fieldOf(node, 'function')?.text ?? '') &&
        node.parent?.type !== 'call_expression'
        ? titleOf(node)
        : undefined;
    case 'function_item':
      return /\btest\b|should_panic/.test(node.previousNamedSibling?.text.slice(0, 40) ?? '')
        ? name
        : undefined;
    case 'method_declaration':
      return /@[\w.]*Test/.test(node.firstNamedChild?.text ?? '') ? name : undefined;
    case 'function_declaration':
      return /^(Test|Example|Fuzz)/.test(name) && name !== 'TestMain' ? name : undefined;
    default:
      return name.startsWith('test') ? name : undefined;
  }
}

function groupsOf({ parent }: SyntaxNode): { name: string; row: number }[] {
  if (!parent) return [];

  const isGroup = /^(describe|context|suite)\b/.test(fieldOf(parent, 'function')?.text ?? '');
  const own = isGroup ? titleOf(parent) : parent.type === 'class_definition' && fieldOf(parent, 'name')?.text;
  return [...groupsOf(parent), ...(own ? [{ name: own, row: parent.startPosition.row }] : [])];
}

/** The outermost tests of a file, in any language. */
export function testCasesIn(path: string, root: SyntaxNode): TestCase[] {
  const cases: TestCase[] = [];
  const types = [
    'call_expression',
    'function_definition',
    'function_declaration',
    'function_item',
    'method_declaration',
  ];

  for (const node of nodesOfType(root, ...types)) {
    const name = nameOf(node);
    if (name === undefined || node.startPosition.row <= (cases.at(-1)?.last ?? -1)) continue;

    const whole = node.parent?.type === 'decorated_definition' ? node.parent : node;
    const groups = groupsOf(node);
    cases.push({
      ...excerptOf(path, whole),
      name,
      groups: groups.map((group) => group.name),
      groupRows: groups.map(({ row }) => row),
    });
  }
  return cases;
}

/** Go's benchmarks. They are compiled with the tests and not run, so any code that has the right names satisfies them. */
export function benchmarksIn(path: string, root: SyntaxNode): Excerpt[] {
  const functions = path.endsWith('.go') ? nodesOfType(root, 'function_declaration') : [];
  return functions
    .filter((node) => fieldOf(node, 'name')?.text.startsWith('Benchmark'))
    .map((node) => excerptOf(path, node));
}

/** The case that a report's name is most likely about. */
export function caseNamed(reported: string, cases: TestCase[]): TestCase | undefined {
  const fitting = cases.filter(({ name, groups }) =>
    [name, ...groups].every((part) => reported.includes(part)),
  );
  return maxBy(fitting, ({ name, groups }) => name.length + groups.join('').length);
}
