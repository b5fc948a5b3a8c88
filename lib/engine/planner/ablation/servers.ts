import { omit } from 'es-toolkit';
import * as z from 'zod';
import { parseJsonDocument } from '../../../base/document.js';
import { validate } from '../../../base/validate.js';
import { backendSchema } from '../../../domain/config.js';
import { EVERY_TOOL, grantedBy, serverNameOf, toolName } from '../../../runtime/backends/tool-names.js';
import { valueAt } from '../../../runtime/setup/config-file.js';
import type { ResolvedArm } from '../arms.js';
import type { SetupArm } from '../setup/reader.js';

const SERVERS_FILE = '.mcp.json';
const serversSchema = z.object({ mcpServers: z.record(z.string(), backendSchema.shape.mcp) });

/** The names of the servers that an arm grants, by their components' names. */
export function grantedServers({ backends, servers }: ResolvedArm): Map<string, string> {
  const names = [
    ...Object.entries(backends).map(([id, backend]) => serverNameOf(id, backend)),
    ...servers.map(({ name }) => name),
  ];
  return new Map(names.map((name) => [`mcp:${name}`, name]));
}

/**
 * Grants the servers of `.mcp.json` to an arm that is not native. One runs on the host as a backend, unless the agent
 * edits files that the server must see, or the plan would have to store its token.
 */
export async function withProjectServers(
  arm: SetupArm,
  isWanted: (name: string) => boolean,
  editsFiles: boolean,
): Promise<SetupArm> {
  const own = grantedServers(arm);
  const wanted = arm.setup.servers.flatMap(({ file, component: { name, server } }) =>
    file === SERVERS_FILE && server && !own.has(name) && isWanted(name) ? server : [],
  );
  if (wanted.length === 0) return arm;

  const live = wanted.filter(
    ({ tokensIn, spec }) => tokensIn !== undefined || (editsFiles && spec.argv !== undefined),
  );
  const document = parseJsonDocument(await arm.setup.tree.text(SERVERS_FILE), SERVERS_FILE);
  const onHost = wanted
    .filter((server) => !live.includes(server))
    .map(({ name }) => [name, valueAt(document.value, ['mcpServers', name])] as const);

  const { mcpServers } = validate(
    { ...document, value: { mcpServers: Object.fromEntries(onHost) } },
    serversSchema,
  );
  const added = Object.entries(mcpServers).map(
    ([serverName, mcp]) => [`${SERVERS_FILE}/${serverName}`, { mcp: { ...mcp, serverName } }] as const,
  );

  return {
    ...arm,
    backends: { ...arm.backends, ...Object.fromEntries(added) },
    servers: [...arm.servers, ...live.map((server) => ({ ...server, agents: null }))],
    tools: [...arm.tools, ...wanted.map(({ name }) => toolName(name, EVERY_TOOL))],
  };
}

export function withoutServer(arm: SetupArm, server: string): SetupArm {
  const ids = Object.entries(arm.backends).flatMap(([id, backend]) =>
    serverNameOf(id, backend) === server ? id : [],
  );

  return {
    ...arm,
    backends: omit(arm.backends, ids),
    servers: arm.servers.filter(({ name }) => name !== server),
    tools: arm.tools.filter((tool) => grantedBy([tool], server).length === 0),
  };
}
