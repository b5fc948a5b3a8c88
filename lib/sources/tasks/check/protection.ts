import { isWithin } from '../../../base/paths.js';
import type { SandboxAccess } from '../../../domain/sandbox.js';
import { patchOf, type Change } from '../../../runtime/sandbox/patch-changes.js';
import { applyPatch, PatchConflict } from '../../../runtime/sandbox/work/apply-patch.js';
import type { Check } from '../key.js';
import { isTestConfiguration, isTestFile, matcherOf } from '../test-files.js';
import { putFile, readWorkspaceFile } from './files.js';
import { isManifest, restoreTestSettings } from './manifests.js';

export interface Applied {
  /** Files whose changes were left out, wholly or in their test settings. */
  setAside: string[];
  /** False when the remaining changes do not apply without those, as when a file replaces the tests' folder. */
  applies: boolean;
}

/** Returns a predicate for changes that could make the check pass without doing the task, such as editing a test. */
function overridesCheck(check: Check): (change: Change) => boolean {
  const isProtected = matcherOf(check.protect);

  return ({ path, kind }) =>
    isProtected(path) ||
    isTestConfiguration(path) ||
    (check.tree !== null && isWithin(path, check.at) && (check.at === 'checks' || isTestFile(path))) ||
    // A Go package's tests share one scope, so a new one can clash with a name in the hidden ones.
    (check.tree !== null && path.endsWith('_test.go')) ||
    (kind !== 'added' && isTestFile(path));
}

/** Applies the agent's changes, except those to existing tests, protected files and test configuration. */
export async function applyWork(sandbox: SandboxAccess, changes: Change[], check: Check): Promise<Applied> {
  const isEditable = matcherOf(check.editable);
  const guarded = changes.filter(({ path }) => !isEditable(path));
  const dropped = new Set(guarded.filter(overridesCheck(check)));
  const setAside = [...new Set([...dropped].map(({ path }) => path))];

  const originals = new Map<string, string | null>();
  for (const { path } of guarded.filter((change) => isManifest(change.path) && !dropped.has(change))) {
    originals.set(path, await readWorkspaceFile(sandbox, path));
  }

  try {
    await applyPatch(sandbox, patchOf(changes.filter((change) => !dropped.has(change))));
  } catch (error) {
    if (dropped.size === 0 || !(error instanceof PatchConflict)) throw error;
    return { setAside, applies: false };
  }

  for (const [path, original] of originals) {
    const restored = restoreTestSettings(path, original, await readWorkspaceFile(sandbox, path));
    if (restored === null) continue;
    await putFile(sandbox, path, restored);
    setAside.push(path);
  }
  return { setAside, applies: true };
}
