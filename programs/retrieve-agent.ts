import { countOf, objectOf, type JsonObject } from '../lib/base/json.js';
import { parseMcpTool } from '../lib/runtime/agents/grant.js';
import { connectBackends } from './api-agent/backends.js';
import { emit, runProgram, Stop } from './api-agent/program.js';
import { useTool, type Tool } from './api-agent/tool.js';

/** The deepest rank that a retrieval metric looks at. */
const DEPTH = 64;
const DEPTH_PARAMETER = /^(k|top_?k|n|limit|(max|num|n)_?results)$/i;
/** Patterns for a search tool's name, best first: `code_search` is a search, but `search_history` may not be. */
const SEARCH_NAMES = [/(search|query|retrieve)[^_]*$/i, /search|query|retrieve/i];

/** The parameter that takes the query: `query`, or else the tool's only required one. */
function queryParameter({ parameters }: Tool): string | undefined {
  const properties = objectOf(parameters.properties);
  if ('query' in properties) return 'query';

  const required = Array.isArray(parameters.required) ? parameters.required.map(String) : [];
  const candidates = required.length > 0 ? required : Object.keys(properties);
  const texts = candidates.filter((name) => objectOf(properties[name]).type === 'string');
  return texts.length === 1 ? texts[0] : undefined;
}

function depthArgument({ parameters }: Tool): JsonObject {
  const found = Object.entries(objectOf(parameters.properties)).find(([name]) => DEPTH_PARAMETER.test(name));
  if (!found) return {};

  const [name, schema] = found;
  return { [name]: Math.min(DEPTH, countOf(objectOf(schema).maximum) ?? DEPTH) };
}

function chooseSearch(tools: Tool[]): Tool | undefined {
  const searches = tools.filter((tool) => queryParameter(tool));
  const named = SEARCH_NAMES.flatMap((words) =>
    searches.filter(({ name }) => words.test(parseMcpTool(name)?.tool ?? name)),
  );
  return named[0] ?? searches[0];
}

await runProgram(async ({ servers }, prompt) => {
  const backends = await connectBackends(servers);
  const tool = chooseSearch(backends.flatMap(({ tools }) => tools));
  const query = tool && queryParameter(tool);
  if (!tool || !query) {
    throw new Stop('backendError', 'No granted tool takes a query. Grant one that has a "query" parameter.');
  }

  const input = { [query]: prompt, ...depthArgument(tool) };
  const { status, output } = await useTool({ id: 'search', name: tool.name, input }, [tool], Infinity);
  if (status !== 'ok') throw new Stop('unanswered', `The search failed: ${output}`);
  emit({ type: 'text', text: output });
});
