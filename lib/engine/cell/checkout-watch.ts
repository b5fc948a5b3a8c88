import { join } from 'node:path';
import { entryAt } from '../../base/paths.js';
import { uncommittedPaths } from '../../base/repository.js';
import { needsPathAudit } from '../../domain/sandbox.js';
import { capabilitiesOf, isolationOf } from '../../runtime/sandbox/isolations.js';
import type { Cell } from './open-run.js';

async function changesIn(root: string): Promise<Map<string, number | undefined>> {
  const paths = await uncommittedPaths(root).catch(() => []);
  return new Map(paths.map((path) => [path, entryAt(join(root, path))?.mtimeMs]));
}

/**
 * Records the state of the user's checkout, and returns a function that gives a path that has changed since. It watches
 * only when the agent can run code that reaches the host's files, because the user's own edits would be reported too.
 */
export async function watchCheckout(cell: Cell): Promise<() => Promise<string | undefined>> {
  const { plan, arm, identity, root } = cell;
  const isUngated = plan.groups.some(
    ({ agent, enforcement }) => agent === identity.agent && enforcement?.builtins !== 'enforced',
  );
  const runsCode = isUngated || arm.tools.includes('Bash');
  const reachesHost = needsPathAudit(capabilitiesOf(isolationOf(plan)));
  if (!runsCode || !reachesHost) return () => Promise.resolve(undefined);

  const before = await changesIn(root);
  return async () => {
    const after = await changesIn(root);
    return [...before.keys(), ...after.keys()].find(
      (path) => before.has(path) !== after.has(path) || before.get(path) !== after.get(path),
    );
  };
}
