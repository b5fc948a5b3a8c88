import { InputError } from '../../../base/input-error.js';
import { ASSAY_DIALECT, type AgentDefinition } from '../definition.js';
import { programReader } from './own/events.js';
import { launchProgram, locateProgram } from './own/program.js';

/** One search in the arm's backend, with no model. */
export const retrieve: AgentDefinition = {
  locate(config, root, env) {
    if (config.answer === 'file') throw new InputError('retrieve writes no answer file. Remove "answer".');
    return Promise.resolve(locateProgram('retrieve-agent', config, root, env));
  },
  apis: [],
  needsModel: false,
  retrievesOnly: true,
  dialect: ASSAY_DIALECT,
  efforts: null,
  toolSearch: true,

  refusal({ mcp }) {
    const { size } = new Set(mcp.map(({ server }) => server));
    if (size === 1) return null;
    return `retrieve searches one backend, and this arm grants the tools of ${size}. Give the arm one "backend" and grant "$backendTools".`;
  },
  departures: () => [],
  launch: launchProgram,
  reader: programReader,
};
