import { codeOf, messageOf } from '../../base/input-error.js';
import { shortListOf } from '../../base/wording.js';
import type { SandboxOptions } from '../../domain/sandbox.js';
import { withSandbox } from './sandbox.js';
import { compareFolders, type ChangedFile } from './work/changed-files.js';
import { GitRefusal, PlainGit } from './work/plain-git.js';
import { makeRoom } from './work/room.js';
import { describeShelf, findShelvedWork, unshelve } from './work/shelved.js';
import {
  fitWithin,
  leastWeight,
  MAX_PATCH_BYTES,
  MAX_PATCH_MB,
  MOST_ENCODED_BYTES,
  mostWeight,
  type Fitted,
} from './work/size-limit.js';
import { fromRaw } from './work/tree.js';

/** Prints the id of a tree that holds the files named on standard input, and no others. */
const WRITE_TREE = 'rm -f "$GIT_DIR/index"; git update-index --add -z --stdin; git write-tree';

/** No patch can be made from what the agent left in the workspace. The host is not at fault. */
export class UnreadableWork extends Error {}

export interface EditedWorkspace extends Pick<SandboxOptions, 'isolation' | 'image'> {
  /** The folders on the host. */
  snapshot: string;
  workspace: string;
  /** Files that the work is expected to add, which count however generated they look. */
  expected?: readonly string[];
}

export interface TakenPatch {
  patch: Buffer;
  /** What a reader must know about it, such as files that it lacks. */
  notes: string[];
}

async function diffOf(files: ChangedFile[], edited: EditedWorkspace, plainGit: PlainGit): Promise<Buffer> {
  const pathsWith = (side: 'before' | 'after') => files.filter((file) => file[side]).map(({ path }) => path);
  const before = await plainGit.run(WRITE_TREE, edited.snapshot, pathsWith('before'));
  const after = await plainGit.run(WRITE_TREE, edited.workspace, pathsWith('after'));

  const diff = `git diff --binary --no-renames --output="$HOME/patch" ${before.trim()} ${after.trim()}`;
  const script = `${diff}; head -c ${MOST_ENCODED_BYTES + 1} "$HOME/patch"`;
  return Buffer.from(await plainGit.run(script, edited.workspace), 'latin1');
}

async function fittedPatch(
  changed: ChangedFile[],
  edited: EditedWorkspace,
  plainGit: PlainGit,
): Promise<TakenPatch> {
  // A large file with a small edit makes a small patch, so files first count only by their change in size.
  let fitted = fitWithin(MAX_PATCH_BYTES, changed, leastWeight);
  let patch = await diffOf(fitted.kept, edited, plainGit);

  for (let limit = MAX_PATCH_BYTES; patch.length > MOST_ENCODED_BYTES; limit /= 2) {
    fitted = fitWithin(limit, changed, mostWeight);
    patch = await diffOf(fitted.kept, edited, plainGit);
  }
  return { patch, notes: leftOutNotes(fitted) };
}

function leftOutNotes({ leftOut }: Fitted): string[] {
  if (leftOut.length === 0) return [];
  const names = shortListOf(leftOut.map(({ name }) => fromRaw(name)));
  return [`A patch holds up to ${MAX_PATCH_MB} MB of changes, so this one lacks ${names}.`];
}

function withPlainGit<T>(
  { isolation, image, snapshot, workspace }: EditedWorkspace,
  use: (git: PlainGit) => Promise<T>,
) {
  const options: SandboxOptions = {
    isolation,
    image,
    snapshot: null,
    network: 'none',
    mounts: [snapshot, workspace],
  };
  return withSandbox(options, async (sandbox) => use(await PlainGit.open(sandbox)));
}

/** The work of an agent that left it on a branch or in the stash, and none in the workspace. */
function shelvedPatch(ref: string, edited: EditedWorkspace): Promise<TakenPatch> {
  const { isolation, image, workspace } = edited;
  const options: SandboxOptions = {
    isolation,
    image,
    snapshot: workspace,
    network: 'none',
    keepChanges: true,
  };

  return withSandbox(options, async (sandbox) => {
    if (!(await unshelve(sandbox, ref))) return { patch: Buffer.alloc(0), notes: [] };

    const { patch, notes } = await takePatch({ ...edited, workspace: sandbox.outside.workspace }, false);
    const origin = `The agent left the workspace unchanged, so the patch is taken from ${describeShelf(ref)}.`;
    return { patch, notes: [origin, ...notes] };
  });
}

function takePatch(edited: EditedWorkspace, mayUnshelve: boolean): Promise<TakenPatch> {
  return withPlainGit(edited, async (plainGit) => {
    const changed = await compareFolders(edited, edited.expected ?? [], plainGit);
    const ref = mayUnshelve ? await findShelvedWork(plainGit, edited.workspace) : null;
    if (changed.length === 0)
      return ref === null ? { patch: Buffer.alloc(0), notes: [] } : shelvedPatch(ref, edited);

    const { patch, notes } = await fittedPatch(changed, edited, plainGit);
    if (ref !== null)
      notes.push(
        `The patch is the workspace as the agent left it. It lacks what is in ${describeShelf(ref)}.`,
      );
    return { patch, notes };
  });
}

/** What changed in a workspace, as a binary patch against the snapshot. */
export async function makePatch(edited: EditedWorkspace): Promise<TakenPatch> {
  try {
    const removed = await makeRoom(edited);
    const { patch, notes } = await takePatch(edited, true);
    return { patch, notes: [...removed, ...notes] };
  } catch (error) {
    const isAgentsDoing =
      error instanceof GitRefusal || ['EACCES', 'ENAMETOOLONG'].includes(codeOf(error) ?? '');
    if (!isAgentsDoing) throw error;
    throw new UnreadableWork(`The agent's changes could not be read as a patch: ${messageOf(error)}`);
  }
}
