/** Agents that call no model, with which anyone can prove a set. */
import { ASSAY_DIALECT, type AgentDefinition } from '../definition.js';
import { locateCommand } from '../install/command.js';
import { textReader } from '../stream/readers.js';

function saying(reply: string): AgentDefinition {
  return {
    locate: (config, root, env) =>
      Promise.resolve(locateCommand(['sh', '-c', `echo ${reply}`], config, root, env)),
    apis: [],
    needsModel: false,
    isControl: true,
    dialect: ASSAY_DIALECT,
    efforts: null,
    toolSearch: true,
    departures: () => [],
    launch: () => ({ args: [], env: {} }),
    reader: textReader,
  };
}

export const solution: AgentDefinition = { ...saying('I applied the solution.'), appliesSolution: true };

export const nothing: AgentDefinition = saying('I changed nothing.');
