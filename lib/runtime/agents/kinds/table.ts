import { InputError, suggest } from '../../../base/input-error.js';
import type { AgentDefinition } from '../definition.js';
import { api } from './api.js';
import { claude } from './claude/definition.js';
import { codex } from './codex/definition.js';
import { command } from './command.js';
import { nothing, solution } from './controls.js';
import { copilot } from './copilot/definition.js';
import { gemini } from './gemini/definition.js';
import { opencode } from './opencode/definition.js';
import { retrieve } from './retrieve.js';

export const DEFINITIONS = new Map<string, AgentDefinition>([
  ['claude', claude],
  ['codex', codex],
  ['opencode', opencode],
  ['copilot', copilot],
  ['gemini', gemini],
  ['api', api],
  ['retrieve', retrieve],
  ['command', command],
  ['solution', solution],
  ['nothing', nothing],
]);

export function definitionOf(kind: string): AgentDefinition {
  const definition = DEFINITIONS.get(kind);
  if (definition) return definition;
  throw new InputError(
    `Unknown kind of agent "${kind}".\n${suggest(kind, [...DEFINITIONS.keys()], 'kinds')}`,
  );
}
