export { calling } from './calling.js';
export { serving } from './serving.js';
