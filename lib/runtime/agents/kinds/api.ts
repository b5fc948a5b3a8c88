import { apiSchema } from '../../../domain/model.js';
import { ASSAY_DIALECT, type AgentDefinition } from '../definition.js';
import { withRipgrep } from '../install/ripgrep.js';
import { programReader } from './own/events.js';
import { launchProgram, locateProgram } from './own/program.js';

/** Assay's own tool loop, over any provider. */
export const api: AgentDefinition = {
  locate: (config, root, env) => withRipgrep(locateProgram('api-agent', config, root, env)),
  apis: apiSchema.options,
  needsModel: true,
  dialect: ASSAY_DIALECT,
  efforts: null,
  toolSearch: false,
  departures: () => [],
  launch: launchProgram,
  reader: programReader,
};
