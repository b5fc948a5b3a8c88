import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { uncommittedPaths } from '../../base/repository.js';
import { needsPathAudit } from '../../domain/sandbox.js';
import { capabilitiesOf, isolationOf } from '../../runtime/sandbox/isolations.js';
import type { Cell } from './open-run.js';

async function changesIn(root: string): Promise<Map<string, number | undefined>> {
  const paths = await uncommittedPaths(root).catch(() => []);
  const changedAt = (path: string) => lstatSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs;
  return new Map(paths.map((path) => [path, changedAt(path)]));
}

/**
 * Notes the state of the user's checkout, and gives the means to name a path that has changed since.
 * It watches only where an agent can run code with the host's files in reach, since the user's own edits look the same.
 */
export async function watchCheckout({
  plan,
  arm,
  identity,
  root,
}: Cell): Promise<() => Promise<string | undefined>> {
  const isUngated = plan.groups.some(
    ({ agent, enforcement }) => agent === identity.agent && enforcement?.builtins !== 'enforced',
  );
  if (!needsPathAudit(capabilitiesOf(isolationOf(plan))) || !(isUngated || arm.tools.includes('Bash')))
    return () => Promise.resolve(undefined);

  const before = await changesIn(root);
  return async () => {
    const after = await changesIn(root);
    return [...before.keys(), ...after.keys()].find(
      (path) => before.has(path) !== after.has(path) || before.get(path) !== after.get(path),
    );
  };
}
