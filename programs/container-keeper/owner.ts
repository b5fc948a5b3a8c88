import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { CHANGES_FOLDER } from '../../lib/runtime/sandbox/container/protocol.js';
import { CONFINED_FOLDERS } from '../../lib/runtime/sandbox/layout.js';

/** The user, as this container sees them. It is not root when an ordinary user runs an engine that is. */
const { uid, gid } = statSync(CONFINED_FOLDERS.home);

/** Git trusts a repository of the user whom this variable names, and otherwise only root's own. */
export const OWNER_VARIABLES = uid === 0 ? {} : { SUDO_UID: String(uid) };

/** Gives the user what commands wrote as root or as another, which the user could otherwise not read or remove. */
export function returnFiles(): void {
  const { workspace, home, tmp, store } = CONFINED_FOLDERS;
  const others = ['-xdev', '!', '-user', String(uid), '-exec', 'chown', '-h', `${uid}:${gid}`, '{}', '+'];
  spawnSync('find', [workspace, home, tmp, store, CHANGES_FOLDER, ...others], { stdio: 'ignore' });
}
