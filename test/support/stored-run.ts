import { RunStore } from '../../lib/storage/runs/run-store.js';
import { folderStore } from '../../lib/storage/store/folder-store.js';

/** A run in `stateDir`, as one more process would open it. */
export function runIn(stateDir: string, id = 'sample'): RunStore {
  return new RunStore({ stateDir, store: folderStore(stateDir) }, id);
}
