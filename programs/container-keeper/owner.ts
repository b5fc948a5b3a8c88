import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { CHANGES_FOLDER } from '../../lib/runtime/sandbox/container/protocol.js';
import { CONFINED_FOLDERS } from '../../lib/runtime/sandbox/layout.js';

/**
 * The host's user, as this container sees them. That is not root when an ordinary user calls an engine that runs as
 * root. Undefined in a workplace, which has no folder of the user's.
 */
const owner = statSync(CONFINED_FOLDERS.home, { throwIfNoEntry: false });

/** Git trusts a repository of the user whom this variable names, and otherwise only root's own. */
export const OWNER_VARIABLES = owner?.uid ? { SUDO_UID: String(owner.uid) } : {};

/** Gives the user what commands wrote as root or as another, which the user could otherwise not read or remove. */
export function returnFiles(): void {
  if (!owner) return;

  const { uid, gid } = owner;
  const { workspace, home, tmp, store } = CONFINED_FOLDERS;
  const others = ['-xdev', '!', '-user', String(uid), '-exec', 'chown', '-h', `${uid}:${gid}`, '{}', '+'];
  spawnSync('find', [workspace, home, tmp, store, CHANGES_FOLDER, ...others], { stdio: 'ignore' });
}
