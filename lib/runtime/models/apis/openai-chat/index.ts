export { calling } from './calling.js';
export { metering } from './metering.js';
export { serving } from './serving.js';
