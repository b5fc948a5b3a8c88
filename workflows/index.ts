export { cell } from './cell.js';
export { matrix } from './matrix.js';
