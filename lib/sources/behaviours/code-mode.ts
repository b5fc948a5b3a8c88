import { objectOf, parseJson, textOf } from '../../base/json.js';
import { childrenOf, fieldOf, nodesOfType, type ReadSyntax, type SyntaxNode } from '../../base/syntax.js';
import type { ToolStep } from '../../runtime/agents/stream/reading.js';

const TOOL_NAMES = new Map([
  ['exec_command', 'Bash'],
  ['apply_patch', 'Edit'],
]);

/** Undefined for anything that has to be run to be known. */
function literalOf(node: SyntaxNode | null | undefined): unknown {
  if (node?.type === 'object') {
    const pairs = childrenOf(node).map((pair) => [
      fieldOf(pair, 'key')?.text.replace(/["']/g, ''),
      literalOf(fieldOf(pair, 'value')),
    ]);
    return Object.fromEntries(pairs);
  }
  if (node?.type !== 'string' && node?.type !== 'template_string') return parseJson(node?.text ?? '');

  const parts = childrenOf(node);
  if (parts.some(({ type }) => type === 'template_substitution')) return undefined;
  return parts
    .map(({ type, text }) =>
      type === 'escape_sequence' ? textOf(parseJson(`"${text}"`)) || text.slice(1) : text,
    )
    .join('');
}

/** The calls in a script of Codex's code mode, as steps. One output cannot be divided, so only a lone call has it. */
export function callsInScript(readSyntax: ReadSyntax, step: ToolStep): ToolStep[] {
  const calls = readSyntax('script.js', textOf(objectOf(step.input).input), (root) =>
    nodesOfType(root, 'call_expression').flatMap((call) => {
      const name = /^tools\.(\w+)$/.exec(fieldOf(call, 'function')?.text ?? '')?.[1];
      if (!name) return [];

      const [argument] = childrenOf(fieldOf(call, 'arguments'));
      return { tool: TOOL_NAMES.get(name) ?? name, input: literalOf(argument) };
    }),
  );
  return calls.map((call) => ({ ...step, ...call, output: calls.length === 1 ? step.output : '' }));
}
