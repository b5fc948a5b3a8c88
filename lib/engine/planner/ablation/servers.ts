import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJsonDocument } from '../../../base/document.js';
import { readTextFile } from '../../../base/text-file.js';
import { validate } from '../../../base/validate.js';
import { backendSchema } from '../../../domain/config.js';
import { EVERY_TOOL, grantedBy, serverNameOf, toolName } from '../../../runtime/backends/tool-names.js';
import type { Component, SetupArm } from './component.js';

const SERVERS_FILE = '.mcp.json';

const serversSchema = z.object({ mcpServers: z.record(z.string(), z.unknown()).default({}) });

const componentName = (server: string) => `mcp:${server}`;

/**
 * Adds the servers of `.mcp.json` as backends. Assay starts them instead of the agent, because otherwise it could not
 * check that their tools were available. `folder` holds the set-up's files.
 */
export async function withProjectServers(
  arm: SetupArm,
  folder: string,
  isWanted: (name: string) => boolean,
): Promise<SetupArm> {
  if (!existsSync(join(folder, SERVERS_FILE))) return arm;

  const document = parseJsonDocument(await readTextFile(join(folder, SERVERS_FILE)), SERVERS_FILE);
  const own = Object.entries(arm.backends).map(([id, backend]) => serverNameOf(id, backend));
  const wanted = Object.entries(validate(document, serversSchema).mcpServers).filter(
    ([server]) => !own.includes(server) && isWanted(componentName(server)),
  );

  const { mcpServers } = validate(
    { ...document, value: { mcpServers: Object.fromEntries(wanted) } },
    z.object({ mcpServers: z.record(z.string(), backendSchema.shape.mcp) }),
  );
  const added = Object.entries(mcpServers).map(
    ([serverName, mcp]) => [`${SERVERS_FILE}/${serverName}`, { mcp: { ...mcp, serverName } }] as const,
  );

  return {
    ...arm,
    backends: { ...arm.backends, ...Object.fromEntries(added) },
    tools: [...arm.tools, ...Object.keys(mcpServers).map((server) => toolName(server, EVERY_TOOL))],
  };
}

export function serverComponents({ backends }: SetupArm): Component[] {
  return Object.entries(backends).map(([id, backend]) => {
    const server = serverNameOf(id, backend);

    return {
      name: componentName(server),
      kind: 'mcp',
      removeFrom: (arm) => ({
        ...arm,
        backends: Object.fromEntries(Object.entries(arm.backends).filter(([other]) => other !== id)),
        tools: arm.tools.filter((tool) => grantedBy([tool], server).length === 0),
      }),
    };
  });
}
