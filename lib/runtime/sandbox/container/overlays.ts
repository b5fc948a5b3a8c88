import { mkdir, symlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { makeScratchFolder, removeFolder } from '../../../base/folders.js';
import { packagePath } from '../../../base/package-paths.js';
import type { EngineName } from '../../../domain/environment.js';
import type { Image, LaidSource } from '../../../domain/sandbox.js';
import { makeOverlayFolders } from '../bubblewrap.js';
import { copyLayers } from '../laid.js';
import { CONFINED_ROOT } from '../layout.js';
import { askEngine } from './engine.js';
import { bindFlag, commonFlags, mountFlag } from './flags.js';

interface Overlay {
  lower: string;
  upper: string;
  work: string;
  at: string;
}

/** The flag that mounts one folder, and the host's folder that gets what is written there. */
export interface View {
  flag: string;
  written: string;
}

type OverlayFlag = (overlay: Overlay) => string;

/** Podman's way and Docker's. Both are tried, since the `docker` command may be talking to Podman. */
const OVERLAY_FLAGS: OverlayFlag[] = [
  ({ lower, upper, work, at }) => `--volume=${lower}:${at}:O,upperdir=${upper},workdir=${work}`,
  ({ lower, upper, work, at }) =>
    mountFlag(
      'type=volume',
      `target=${at}`,
      'volume-nocopy',
      'volume-opt=type=overlay',
      'volume-opt=device=overlay',
      `volume-opt=o=lowerdir=${lower},upperdir=${upper},workdir=${work}`,
    ),
];

/** An engine takes one lower folder, so the layers above the first, which are small, are copied. */
async function overlayView(
  flagFor: OverlayFlag,
  sources: LaidSource[],
  at: string,
  changes: string,
): Promise<View> {
  const [lowest, ...above] = sources;
  const { upper, work } = makeOverlayFolders(changes);
  await copyLayers(above, upper, CONFINED_ROOT);

  // The options of an overlay cannot quote a comma or a colon, which the project's path may hold.
  const lower = join(changes, 'lower');
  await symlink(lowest?.folder ?? '', lower);
  return { flag: flagFor({ lower, upper, work, at }), written: upper };
}

async function works(image: Image, flagFor: OverlayFlag): Promise<boolean> {
  const scratch = await makeScratchFolder();

  try {
    const at = join(CONFINED_ROOT, 'workspace');
    const { flag } = await overlayView(flagFor, [{ folder: packagePath('config') }], at, scratch);
    const flags = [...commonFlags(image, basename(scratch)), '--network=none', flag, '--entrypoint=sh'];
    const script = 'mkdir tried && rmdir tried && ls defaults.json';
    const { stdout } = await askEngine(image.engine, ['run', ...flags, image.id, '-c', script]);
    return stdout === 'defaults.json';
  } finally {
    await removeFolder(scratch).catch(() => undefined);
  }
}

async function firstThatWorks(image: Image): Promise<OverlayFlag | null> {
  for (const flagFor of OVERLAY_FLAGS) if (await works(image, flagFor)) return flagFor;
  return null;
}

const tried = new Map<EngineName, Promise<OverlayFlag | null>>();

/** Null for an engine that cannot mount an overlay of the host's folders, as one in a virtual machine may not. */
function overlayFlagOf(image: Image): Promise<OverlayFlag | null> {
  const answer = tried.get(image.engine) ?? firstThatWorks(image);
  tried.set(image.engine, answer);
  answer.catch(() => tried.delete(image.engine));
  return answer;
}

/** A private view of some layers: an overlay where the engine can make one, and otherwise a copy. */
export async function privateView(
  image: Image,
  sources: LaidSource[],
  at: string,
  changes: string,
): Promise<View> {
  const flagFor = /[:,]/.test(at + changes) ? null : await overlayFlagOf(image);
  if (flagFor) return overlayView(flagFor, sources, at, changes);

  await mkdir(changes, { recursive: true });
  await copyLayers(sources, changes, CONFINED_ROOT);
  return { flag: bindFlag(changes, at), written: changes };
}
