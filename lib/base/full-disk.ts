import { tmpdir } from 'node:os';

/** How Node and other programs report a write to a full disk. */
export const NO_SPACE = /\bENOSPC\b|no space left on device|disk quota exceeded/i;

/** What to say in place of a message that reports a full disk. It names each place, since a failed write seldom does. */
export function explainFullDisk(message: string): string | undefined {
  const sign = message.split('\n').find((line) => NO_SPACE.test(line));
  if (sign === undefined) return undefined;

  return [
    `A disk is full: ${sign}`,
    `Assay writes to .assay/ in the repository, and to ${tmpdir()}. Free some space, or set TMPDIR to a larger folder, and run the command again.`,
  ].join('\n');
}
