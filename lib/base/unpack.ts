import { once } from 'node:events';

interface UnpackOptions {
  /** The only files to take. */
  files?: string[];
  /** Assay made it, so its links may lead out of it, as a virtual environment's do to its Python. */
  isOwn?: boolean;
}

/** Unpacks a gzipped tar archive. It throws if a file could not be written. */
export async function unpack(
  archive: Buffer,
  cwd: string,
  { files = [], isOwn = false }: UnpackOptions = {},
): Promise<void> {
  const tar = await import('tar');
  const unpacking = tar.extract({ cwd, preserveOwner: false, preservePaths: isOwn }, files);

  // tar only warns of a failed write, as on a full disk, and goes on without that file.
  let failure: string | undefined;
  unpacking.on('warn', (code: string, message: string) => {
    if (code === 'TAR_ENTRY_ERROR') failure ??= message;
  });

  // The stream emits `finish` before its last file is written, so wait for `close`.
  const closed = once(unpacking, 'close');
  unpacking.end(archive);
  await closed;
  if (failure) throw new Error(`Cannot unpack an archive into ${cwd}: ${failure}`);
}
