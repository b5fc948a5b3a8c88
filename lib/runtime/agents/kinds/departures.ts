import type { Grant } from '../grant.js';

const FRESH_HOME = "A fresh home: none of the user's own settings, plugins or memory.";

/** How a run differs from normal use of an agent CLI, in ways that apply to all of them. */
export function commonDepartures(grant: Grant): string[] {
  return [
    FRESH_HOME,
    'Only the granted tools, with no permission prompts and no sub-agents.',
    ...(grant.instructions ? [] : ["The project's instruction files, skills and hooks are off."]),
  ];
}

/** What cannot be the same for any CLI in a native arm. */
export function nativeDepartures({ native }: Grant): string[] {
  return [
    native?.personal
      ? "Of the user's home it has only instructions, skills and plugins: no settings, servers or memory."
      : FRESH_HOME,
    'Nothing asks for permission, and only the allowed hosts can be reached.',
    "The provider's own web search is refused.",
    "The repository has one commit, and the entries of its servers lead to Assay's gateway.",
  ];
}

/** For a CLI that hides MCP tools behind a search tool unless told otherwise. */
export function toolSearchDeparture(grant: Grant): string[] {
  const differs = grant.mcp.length > 0 && !grant.toolSearch;
  return differs ? ['Backend tools are sent with every call, not found through tool search.'] : [];
}
