import type { KeyPath } from '../../base/document.js';
import { InputError, messageOf, suggest } from '../../base/input-error.js';
import { expandVariables } from '../../base/variables.js';
import type { Arm, Backend } from '../../domain/config.js';
import type { PlannedArm } from '../../domain/plan.js';
import type { ProjectServer } from '../../domain/setup.js';
import { builtinTools } from '../../runtime/agents/grant.js';
import { backendVariables } from '../../runtime/backends/deployment.js';
import { EVERY_TOOL, grantedBy, serverNameOf, toolName } from '../../runtime/backends/tool-names.js';
import type { ArmSetup } from '../../runtime/setup/given.js';
import { WITH_ARM, WITHOUT_ARM } from '../../sources/skills/cases.js';
import type { Project } from '../../storage/project/project.js';
import { shippedConfig } from '../../storage/project/shipped.js';
import { liveBackends } from './live-backends.js';

export const BASE_ARM = 'base';
export const CURRENT_ARM = 'current';
export const WHOLE_ARM = 'whole';

const BUILT_IN_TOOLS: readonly string[] = builtinTools;
const DEFAULT_GRANT = ['Read', 'Glob', 'Grep'];

/** An arm with its variables, backends and grant worked out. */
export interface ResolvedArm extends Omit<Arm, 'allowedTools' | 'mcp' | 'mcpFrom' | 'backend'> {
  id: string;
  tools: string[];
  backends: Record<string, Backend>;
  /** Left out for an arm that is given none of the set-up. */
  setup?: ArmSetup;
  /** The servers that it grants and that are not run on the host. */
  servers: ProjectServer[];
  lacks?: PlannedArm['lacks'];
}

function expandAt<T>(project: Project, path: KeyPath, value: T, env: NodeJS.ProcessEnv): T {
  try {
    return expandVariables(value, env);
  } catch (error) {
    throw project.errorAt(path, messageOf(error));
  }
}

/** The backends that `$allBackendTools` covers: the project's enabled ones, or the shipped ones if it has none. */
function enabledBackends({ config }: Project): string[] {
  const own = Object.keys(config.backends).length > 0 ? config.backends : shippedConfig().backends;
  return Object.keys(own).filter((id) => own[id]?.enabled !== false);
}

function backendsOf(project: Project, id: string, arm: Arm): Record<string, Backend> {
  const known = { ...shippedConfig().backends, ...project.config.backends };
  const all = arm.allowedTools?.includes('$allBackendTools') ? enabledBackends(project) : [];
  const backends: Record<string, Backend> = {};

  for (const name of [...(arm.backend ? [arm.backend] : []), ...(arm.mcpFrom ?? []), ...all]) {
    const backend = Object.hasOwn(known, name) ? known[name] : undefined;
    const path = ['arms', id, name === arm.backend ? 'backend' : 'mcpFrom'];
    if (!backend)
      throw project.errorAt(
        path,
        `unknown backend "${name}".\n${suggest(name, Object.keys(known), 'backends')}`,
      );
    backends[name] = backend;
  }
  for (const [serverName, mcp] of Object.entries(arm.mcp?.mcpServers ?? {})) {
    backends[`${id}/${serverName}`] = { mcp: { ...mcp, serverName } };
  }

  const servers = new Set<string>();
  for (const [name, backend] of Object.entries(backends)) {
    const { mcp, build, start, stop } = backend;
    const serverName = serverNameOf(name, backend);
    // A plan keeps a backend's variables unexpanded, since they may hold credentials. Here they are only checked.
    expandAt(
      project,
      ['backends', name],
      { mcp, build, start, stop },
      { ...process.env, ...backendVariables() },
    );

    if (servers.has(serverName)) {
      throw project.errorAt(
        ['backends', name, 'mcp'],
        `another backend has the server name "${serverName}". Rename one.`,
      );
    }
    servers.add(serverName);
    backends[name] = { ...backend, mcp: { ...mcp, serverName } };
  }
  return backends;
}

function grantOf(project: Project, id: string, arm: Arm, backends: Record<string, Backend>): string[] {
  const toolsOf = (name: string) => {
    const backend = backends[name];
    return backend
      ? (backend.mcp.tools ?? [EVERY_TOOL]).map((tool) => toolName(serverNameOf(name, backend), tool))
      : [];
  };
  if (!arm.allowedTools) return [...DEFAULT_GRANT, ...Object.keys(backends).flatMap(toolsOf)];

  const servers = Object.entries(backends).map(([name, backend]) => serverNameOf(name, backend));

  const grant = arm.allowedTools.flatMap((tool, index) => {
    const refuse = (message: string) => project.errorAt(['arms', id, 'allowedTools', index], message);

    if (tool === '$allBackendTools') return enabledBackends(project).flatMap(toolsOf);
    if (tool === '$backendTools' && arm.backend) return toolsOf(arm.backend);
    if (tool === '$backendTools') throw refuse('"$backendTools" needs the arm to name its "backend".');
    if (BUILT_IN_TOOLS.includes(tool) || servers.some((server) => grantedBy([tool], server).length > 0))
      return [tool];

    if (tool.startsWith('mcp__'))
      throw refuse(`the server of "${tool}" is not in this arm. Add it with "backend" or "mcpFrom".`);
    throw refuse(
      `unknown tool "${tool}".\n${suggest(tool, [...BUILT_IN_TOOLS, '$backendTools', '$allBackendTools'], 'tools')}`,
    );
  });
  return [...new Set(grant)];
}

function checkNative(project: Project, id: string, arm: Arm): void {
  const refuse = (key: keyof Arm, message: string) => project.errorAt(['arms', id, key], message);

  if (arm.personal && !arm.native)
    throw refuse('personal', 'this adds to a native arm. Set "native": true too.');
  if (!arm.native) return;

  if (arm.instructions === false)
    throw refuse('instructions', 'a native arm has the whole set-up. Leave parts out with "remove".');
  if (arm.toolSearch !== undefined)
    throw refuse('toolSearch', 'a native agent decides this itself. Remove this, or "native".');
  if (arm.allowedTools?.some((tool) => BUILT_IN_TOOLS.includes(tool)))
    throw refuse(
      'allowedTools',
      'a native agent has all its own tools. List only backends\' tools here, or remove "native".',
    );
}

function resolveArm(project: Project, id: string, written: Arm): ResolvedArm {
  const arm = {
    ...expandAt(project, ['arms', id], { ...written, mcp: undefined }, process.env),
    mcp: written.mcp,
  };
  const { allowedTools, mcp, mcpFrom, backend, ...rest } = arm;

  const backends = backendsOf(project, id, arm);
  const tools = grantOf(project, id, arm, backends);
  const resolved = { ...rest, id, tools, backends, servers: liveBackends(project, backends) };

  checkNative(project, id, arm);
  return arm.native
    ? { ...resolved, instructions: true, tools: [...new Set([...BUILT_IN_TOOLS, ...tools])] }
    : resolved;
}

/** The arms that were asked for, else the enabled ones. `suited` are the shipped arms for this kind of item. */
export function resolveArms(
  project: Project,
  asked: string[] | undefined,
  suited: string[] | undefined,
): ResolvedArm[] {
  const own = project.config.arms;
  const known = { ...shippedConfig().arms, ...own };
  const enabled = Object.keys(own ?? known).filter((id) => known[id]?.enabled !== false);

  const ids = asked ?? (own ? enabled : (suited ?? enabled));
  if (ids.length === 0)
    throw project.errorAt(['arms'], 'no arm is enabled. Enable one, or name it with --arms.');

  return [...new Set(ids)].map((id) => {
    const arm = Object.hasOwn(known, id) ? known[id] : undefined;
    if (!arm)
      throw new InputError(`--arms: unknown arm "${id}".\n${suggest(id, Object.keys(known), 'arms')}`);
    return resolveArm(project, id, arm);
  });
}

/** The names of the project's own arms and the shipped ones. */
function definedArms({ config }: Project): string[] {
  return Object.keys({ ...shippedConfig().arms, ...config.arms });
}

/** The id of the arm that the others are compared with. */
export function referenceOf(project: Project, arms: ResolvedArm[]): string {
  const { reference } = project.config;
  const known = definedArms(project);

  if (reference !== undefined && !known.includes(reference)) {
    throw project.errorAt(['reference'], `unknown arm "${reference}".\n${suggest(reference, known, 'arms')}`);
  }
  return (arms.find(({ id }) => id === reference) ?? arms[0])?.id ?? '';
}

/** The arms that a configuration may refer to: its own, the shipped ones, and those that a run derives. */
export function knownArms(project: Project): string[] {
  return [...definedArms(project), BASE_ARM, CURRENT_ARM, WHOLE_ARM, WITH_ARM, WITHOUT_ARM];
}
