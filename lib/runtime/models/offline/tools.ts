import { objectOf, type JsonObject } from '../../../base/json.js';
import type { ToolDefinition } from '../conversation.js';

/** The names that the agents give these tools, in lower case. */
const BUILT_IN = {
  grep: ['grep', 'rg', 'grep_search', 'search_file_content'],
  glob: ['glob'],
  read: ['read', 'view', 'read_file'],
  shell: ['bash', 'exec_command', 'run_shell_command', 'shell_command'],
};

const QUERY_PARAMETERS = ['query', 'q', 'question', 'search', 'keywords', 'term', 'text', 'task', 'symbol'];
const PATH_PARAMETERS = ['file_path', 'filePath', 'absolute_path', 'path'];
/** Best first. */
const SEARCH_WORDS = [/search/i, /query|retriev|explore/i, /find|look.?up|context/i];
const NOT_OF_THE_SUBJECT = /^(tool_?search|(google_)?web_?search)/i;

export interface Call {
  name: string;
  input: JsonObject;
}

const propertiesOf = (tool: ToolDefinition) => objectOf(tool.parameters.properties);

function requiredOf({ parameters }: ToolDefinition): string[] {
  return Array.isArray(parameters.required) ? parameters.required.map(String) : [];
}

function parameterOf(tool: ToolDefinition, names: string[]): string | undefined {
  return names.find((name) => name in propertiesOf(tool));
}

/** A call with those of the values that the tool has parameters for. */
function callWith(tool: ToolDefinition, values: JsonObject): Call {
  const input = Object.entries(values).filter(([name]) => name in propertiesOf(tool));
  return { name: tool.name, input: Object.fromEntries(input) };
}

export function builtIn(tools: ToolDefinition[], kind: keyof typeof BUILT_IN): ToolDefinition | undefined {
  return tools.find((tool) => BUILT_IN[kind].includes(tool.name.toLowerCase()));
}

/** A backend's search: a tool that says it searches, and needs nothing but a query. */
export function searchTool(tools: ToolDefinition[]): ToolDefinition | undefined {
  const candidates = tools.filter((tool) => {
    const query = parameterOf(tool, QUERY_PARAMETERS);
    return query && requiredOf(tool).every((name) => name === query) && !NOT_OF_THE_SUBJECT.test(tool.name);
  });

  const byName = SEARCH_WORDS.flatMap((words) => candidates.filter((tool) => words.test(tool.name)));
  return byName[0] ?? candidates.find((tool) => SEARCH_WORDS.some((words) => words.test(tool.description)));
}

export function searchCall(tool: ToolDefinition, query: string): Call {
  return callWith(tool, { [parameterOf(tool, QUERY_PARAMETERS) ?? '']: query });
}

export function grepCall(tool: ToolDefinition, pattern: string): Call {
  return callWith(tool, { pattern, output_mode: 'content', '-n': true, '-i': true, head_limit: 200 });
}

export function globCall(tool: ToolDefinition, pattern: string): Call {
  return callWith(tool, { pattern });
}

export function readCall(tool: ToolDefinition, path: string): Call {
  return callWith(tool, { [parameterOf(tool, PATH_PARAMETERS) ?? '']: path });
}

export function shellGrepCall(tool: ToolDefinition, pattern: string): Call {
  // The pattern is made of keywords, which hold no quote.
  const command = `grep -rnIiE --exclude-dir=.git --exclude-dir=node_modules -e '${pattern}' . | head -n 200`;
  return callWith(tool, { command, cmd: command, description: 'Search the files' });
}
