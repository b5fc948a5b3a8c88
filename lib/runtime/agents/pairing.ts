import { suggest } from '../../base/input-error.js';
import type { AgentConfig } from '../../domain/config.js';
import { NO_MODEL } from '../../domain/model.js';
import type { Enforcement } from '../../domain/plan.js';
import type { AgentDefinition } from './definition.js';
import {
  builtinTools,
  grantOf,
  grantsAny,
  parseMcpTool,
  withWrite,
  type ArmSettings,
  type Grant,
} from './grant.js';
import { nativeDepartures } from './kinds/departures.js';
import { definitionOf } from './kinds/table.js';

export type Pairing =
  { refusal: string } | { enforcement: Enforcement; unremovable: string[]; departures: string[] };

interface PairingOptions {
  model: string;
  measuresSystem: boolean;
  login: boolean;
}

function settingRefusal(kind: string, definition: AgentDefinition, grant: Grant): string | null {
  const { efforts, dialect } = definition;
  const known: readonly string[] = builtinTools;
  const unknown = grant.tools.find((tool) => !known.includes(tool) && !parseMcpTool(tool));

  if (dialect && unknown !== undefined) {
    return `${kind} cannot be granted "${unknown}". ${suggest(unknown, known, 'built-in tools')}`;
  }
  if (grant.toolSearch && !definition.toolSearch) {
    return `${kind} has no tool search. Remove "toolSearch" from the arm, or use another agent.`;
  }
  if (grant.effort !== undefined && efforts && !efforts.includes(grant.effort)) {
    return `${kind} has no effort "${grant.effort}". ${suggest(grant.effort, efforts, 'efforts')}`;
  }
  return null;
}

function nameRefusal(kind: string, { dialect }: AgentDefinition, grant: Grant): string | null {
  const longest = dialect?.longestName ?? Infinity;
  const name = grant.mcp
    .map(({ offered }) => dialect?.mcpName(offered) ?? '')
    .find(({ length }) => length > longest);
  if (name === undefined) return null;

  return `${kind} cannot offer "${name}", which is over ${longest} characters. Give the backend a shorter "mcp.serverName".`;
}

function modelRefusal(kind: string, definition: AgentDefinition, options: PairingOptions): string | null {
  if (options.model === NO_MODEL) {
    const fix = 'Pass --models, or set defaults.models or LLM_MODEL_ID. The model "offline" is free to try.';
    return definition.needsModel ? `${kind} needs a model. ${fix}` : null;
  }
  if (options.login && !definition.login) {
    return `${kind} cannot run on a login. Leave out --login and set the provider's key.`;
  }
  return null;
}

/** Whether an agent can run an arm as configured: either why not, or how its tools are enforced and what differs. */
export function pairing(config: AgentConfig, arm: ArmSettings, options: PairingOptions): Pairing {
  const { kind } = config;
  const definition = definitionOf(kind);
  const asked = grantOf(arm);
  const addsWrite = config.answer === 'file' && definition.dialect !== null && !grantsAny(asked, 'Write');
  const grant = addsWrite ? withWrite(asked) : asked;

  const refusal =
    modelRefusal(kind, definition, options) ??
    settingRefusal(kind, definition, grant) ??
    nameRefusal(kind, definition, grant) ??
    definition.refusal?.(grant);
  if (refusal) return { refusal };

  const builtins = definition.builtinEnforcement?.(grant) ?? 'enforced';
  const grantsSearch = grantsAny(grant, 'Glob') && grantsAny(grant, 'Grep');
  const isSystemUnderTest = options.measuresSystem && definition.dialect === null;

  if (builtins !== 'enforced' && !grantsSearch && !isSystemUnderTest) {
    return {
      refusal:
        `${kind}'s built-in tools are ${builtins.replace('_', ' ')}, so it could search files in an arm that withholds search. ` +
        'Grant both Glob and Grep, or use an agent whose tools are enforced.',
    };
  }

  const native = grant.native && definition.native;
  const extras = native ? [] : (definition.dialect?.extras?.(grant) ?? []);

  return {
    enforcement: { mcp_servers: 'enforced', builtins },
    unremovable: [...(addsWrite ? ['Write'] : []), ...extras],
    departures: native ? [...nativeDepartures(grant), ...native.departures] : definition.departures(grant),
  };
}
