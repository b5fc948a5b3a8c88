import { copyFolder } from '../../../base/folders.js';
import { InputError } from '../../../base/input-error.js';
import type { LaidFolder, Sandbox, SandboxCommand, SandboxOptions } from '../../../domain/sandbox.js';
import type { ProjectServer } from '../../../domain/setup.js';
import type { Storage } from '../../../storage/runs/run-store.js';
import { treeFolder } from '../../../storage/runs/trees.js';
import { addressFrom, proxyVariables } from '../../gateway/address.js';
import { FREE_ACCOUNT, openGateway } from '../../gateway/gateway.js';
import { openSandbox } from '../../sandbox/sandbox.js';
import { hideTokens } from '../../setup/tokens.js';
import { listTools, messageWithCause, type Instance } from '../instance.js';
import { connectInSandbox, connectOverHttp } from '../transports.js';
import { besideWorkspace, ORIGINAL, PACKAGE, programMounts, serverCommand } from './command.js';
import { expandServer } from './variables.js';

/** The attempt that a server is started for. */
export interface ServerContext {
  storage: Storage;
  root: string;
  /** The agent's sandbox, which keeps changes, and the options that it was opened with. */
  agent: Sandbox;
  options: SandboxOptions;
  /** The folder of the arm's files for the home, where an installed plugin has its servers. */
  home: string | null;
  allowHosts: string[];
  keyVariables: string[];
}

type CleanUp = () => Promise<unknown>;

/** The snapshot beside the workspace, with the same dependencies. */
function originalFolders({ snapshot, laid = [] }: SandboxOptions): LaidFolder[] {
  if (snapshot === null) return [];

  const inWorkspace = laid.filter(({ at }) => at.startsWith('workspace/'));
  return [
    { at: ORIGINAL, sources: [{ folder: snapshot }] },
    ...inWorkspace.map(({ at, sources }) => ({ at: at.replace('workspace', ORIGINAL), sources })),
  ];
}

async function openOwnSandbox(
  server: ProjectServer,
  context: ServerContext,
  argv: string[],
  hasToken: boolean,
): Promise<Sandbox> {
  const { options, agent, storage, root, allowHosts } = context;
  const stored = server.package
    ? [{ at: PACKAGE, sources: [{ folder: await treeFolder(storage, server.package) }] }]
    : [];

  return openSandbox({
    ...options,
    snapshot: null,
    sharedWorkspace: agent.outside.workspace,
    laid: [...(options.laid ?? []), ...(hasToken ? originalFolders(options) : []), ...stored],
    mounts: programMounts(argv, root),
    network: allowHosts.length > 0 ? 'gateway' : 'none',
  });
}

/** No other sandbox can see a workplace's files, so the server runs beside the agent. */
async function startInWorkplace(
  server: ProjectServer,
  context: ServerContext,
  hasToken: boolean,
  cleanUps: CleanUp[],
) {
  const { agent, home, storage } = context;
  if (hasToken) throw new Error("it has a token, which the agent could read in the item's container");

  if (home && server.plugin) await agent.put(agent.inside.home, home);
  if (server.package)
    await agent.put(
      besideWorkspace(agent.inside, PACKAGE),
      await treeFolder(storage, server.package),
      'root',
    );

  const { spec } = await expandServer(server, { ...context, folders: agent.inside });
  const start = { spec, inside: agent.inside, hasPackage: server.package !== undefined, original: null };
  const { client, stop } = await connectInSandbox(agent, serverCommand(start));
  cleanUps.push(stop);
  return client;
}

async function startLocal(
  server: ProjectServer,
  context: ServerContext,
  argv: string[],
  hasToken: boolean,
  cleanUps: CleanUp[],
) {
  const { allowHosts, options, home } = context;
  if (options.image?.workplace) return startInWorkplace(server, context, hasToken, cleanUps);

  const sandbox = await openOwnSandbox(server, context, argv, hasToken);
  cleanUps.push(() => sandbox.dispose());
  if (home && server.plugin) await copyFolder(home, sandbox.outside.home);

  const proxy = { models: [], maxOutputTokens: 0, account: FREE_ACCOUNT, env: process.env, allowHosts };
  const gateway =
    allowHosts.length > 0 ? await openGateway({ ...proxy, socketPath: sandbox.socketPath }) : null;
  if (gateway) cleanUps.push(() => gateway.close());

  const { inside } = sandbox;
  const { spec } = await expandServer(server, { ...context, folders: inside });
  const original = hasToken ? options.snapshot : null;
  const command = serverCommand({ spec, inside, hasPackage: server.package !== undefined, original });
  const env = { ...command.env, ...proxyVariables(gateway && addressFrom(sandbox, gateway), allowHosts) };

  const { client, stop } = await connectInSandbox(sandbox, { ...command, env });
  cleanUps.push(stop);
  return client;
}

/** The error for a server that does not start. `reason` may go on with the last lines that it printed. */
export function serverFault({ place, name, component, agents }: ProjectServer, reason: string): InputError {
  const [first = '', ...output] = reason.trim().split('\n');
  const otherwise = agents ? `, or leave it out with --skip ${component}` : '';
  const message = `${place}  the server "${name}" did not start: ${first.replace(/\.$/, '')}. Fix it${otherwise}.`;
  return new InputError([message, ...output].join('\n'));
}

/** Starts a server in a sandbox of its own that shares the agent's workspace, or connects to a remote one. */
export async function openLiveInstance(server: ProjectServer, context: ServerContext): Promise<Instance> {
  const cleanUps: CleanUp[] = [];
  const close = async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  };
  let tokens: string[] = [];

  try {
    const expanded = await expandServer(server, { ...context, folders: context.agent.inside });
    const { url, argv = [] } = expanded.spec;
    ({ tokens } = expanded);

    const client = url
      ? await connectOverHttp({ ...expanded.spec, url })
      : await startLocal(server, context, argv, tokens.length > 0, cleanUps);
    cleanUps.push(() => client.close());
    return {
      client,
      tools: await listTools(client),
      tokens,
      isUp: () => client.transport !== undefined,
      close,
    };
  } catch (error) {
    await close();
    throw serverFault(server, hideTokens(messageWithCause(error), tokens));
  }
}

/** Starts a server that is part of an item, in the item's own sandbox. */
export async function openItemInstance(
  sandbox: Sandbox,
  name: string,
  command: SandboxCommand,
): Promise<Instance> {
  try {
    const { client, stop } = await connectInSandbox(sandbox, command);
    const close = async () => {
      await stop();
    };
    // The agent can end it, which must not void a failure.
    return { client, tools: await listTools(client), isUp: () => true, close };
  } catch (error) {
    throw new InputError(`The task's server "${name}" did not start: ${messageWithCause(error)}`.trim());
  }
}
