import { once } from 'node:events';

/** Unpacks a gzipped tar archive, or only the named files of it. */
export async function unpack(archive: Buffer, cwd: string, files: string[] = []): Promise<void> {
  const tar = await import('tar');
  const unpacking = tar.extract({ cwd, preserveOwner: false }, files);

  // The stream emits `finish` before its last file is written, so wait for `close`.
  const closed = once(unpacking, 'close');
  unpacking.end(archive);
  await closed;
}
