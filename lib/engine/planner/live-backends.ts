import type { Backend } from '../../domain/config.js';
import type { ProjectServer, ServerSpec } from '../../domain/setup.js';
import { serverNameOf } from '../../runtime/backends/tool-names.js';
import { tokensOf } from '../../runtime/setup/tokens.js';
import type { Project } from '../../storage/project/project.js';

const HOST_ONLY = ['build', 'start', 'stop', 'shared', 'model'] as const;

function specOf({ mcp: { command, args = [], env = {}, url, headers = {} } }: Backend): ServerSpec {
  return { argv: command === undefined ? undefined : [command, ...args], env, url, headers };
}

/** The backends that are marked `live`, as servers that share the agent's workspace. */
export function liveBackends(project: Project, backends: Record<string, Backend>): ProjectServer[] {
  return Object.entries(backends).flatMap(([id, backend]) => {
    if (!backend.live) return [];

    const spec = specOf(backend);
    const hostOnly = HOST_ONLY.find((key) => backend[key]);
    const refuse = (key: string, message: string) => project.errorAt(['backends', id, key], message);
    if (!spec.argv || spec.url)
      throw refuse(
        'live',
        'a live backend is a program that Assay starts. Give "mcp.command", and no "mcp.url".',
      );
    if (hostOnly)
      throw refuse(
        hostOnly,
        'a live backend starts anew in each workspace, and has no index. Remove this, or "live".',
      );
    if (tokensOf(spec).length > 0)
      throw refuse(
        'mcp',
        'this spells out a token, which the plan would store. Refer to a variable instead, as in "${TOKEN}".',
      );

    const name = serverNameOf(id, backend);
    return { id: name, name, component: `mcp:${name}`, place: `backends.${id}`, agents: null, spec };
  });
}

/** A plan stores the backends as they are configured. */
export function writtenTokenWarnings(backends: Record<string, Backend>): string[] {
  return Object.entries(backends)
    .filter(([, backend]) => tokensOf(specOf(backend)).length > 0)
    .map(
      ([id]) =>
        `The backend "${id}" seems to spell out a token, which the plan stores. Refer to a variable instead, as in "\${TOKEN}".`,
    );
}
