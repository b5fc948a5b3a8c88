import { objectOf, objectsOf, textOf, type JsonObject } from '../../../../base/json.js';
import type { ToolDefinition } from '../../conversation.js';
import { qualifiedName } from './calling.js';

/** Input items that bring tools of their own. */
const TOOL_CARRIERS = ['additional_tools', 'tool_search_output'];

/** Every tool of a request, wherever it is declared, with namespaces flattened. */
export function declaredTools(body: JsonObject): JsonObject[] {
  const carriers = objectsOf(body.input).filter((item) => TOOL_CARRIERS.includes(textOf(item.type)));

  return [body, ...carriers]
    .flatMap((holder) => objectsOf(holder.tools))
    .flatMap((tool) =>
      tool.type === 'namespace'
        ? objectsOf(tool.tools).map((member) => ({ ...member, namespace: tool.name }))
        : [tool],
    );
}

export function readTool(tool: JsonObject): ToolDefinition {
  return {
    name: qualifiedName(tool.namespace, tool.name ?? tool.type),
    description: textOf(tool.description),
    parameters: objectOf(tool.parameters),
  };
}
