import { randomUUID } from 'node:crypto';
import {
  DeleteObjectCommand,
  HeadObjectCommand,
  PutObjectCommand,
  type S3ServiceException,
} from '@aws-sdk/client-s3';
import { InputError } from '../../base/input-error.js';
import { ALREADY_EXISTS, bodyOf, withRetries, statusOf, type Bucket } from './s3-client.js';

const NOT_IMPLEMENTED = 501;
const PROBE = { races: 3, writers: 4 };

async function writerOf({ client, name }: Bucket, key: string): Promise<string | undefined> {
  const { Metadata } = await client.send(new HeadObjectCommand({ Bucket: name, Key: key }));
  return Metadata?.writer;
}

/** Writes an object unless its key is taken, and says whether this call wrote it. */
export function createObject(bucket: Bucket, key: string, data: Buffer | string): Promise<boolean> {
  const writer = randomUUID();
  const input = { Bucket: bucket.name, Key: key, Body: bodyOf(data), IfNoneMatch: '*', Metadata: { writer } };

  return withRetries(bucket, async (isRetry) => {
    try {
      await bucket.client.send(new PutObjectCommand(input));
      return true;
    } catch (error) {
      if (statusOf(error) !== ALREADY_EXISTS) throw error;

      // If a write's response was lost, the retry finds its own object there. The writer id tells that case apart.
      const isFirstTry = !isRetry && (error as S3ServiceException).$metadata.attempts === 1;
      return !isFirstTry && (await writerOf(bucket, key)) === writer;
    }
  });
}

async function hasOneWinner(bucket: Bucket): Promise<boolean> {
  const key = `${bucket.prefix}.probe/${randomUUID()}`;
  const write = () => createObject(bucket, key, 'Assay checks conditional writes here. This can be deleted.');

  try {
    const wins = [...(await Promise.all(Array.from({ length: PROBE.writers }, write))), await write()];
    // A failed delete is ignored: nothing else in Assay needs the permission to delete, so it may not be granted.
    await bucket.client
      .send(new DeleteObjectCommand({ Bucket: bucket.name, Key: key }))
      .catch(() => undefined);
    return wins.filter(Boolean).length === 1;
  } catch (error) {
    if (statusOf(error) === NOT_IMPLEMENTED) return false;
    throw error;
  }
}

/**
 * Throws unless the server honours If-None-Match. Some servers ignore it, and some honour it only when writes do not
 * overlap, so the check races several writers for one key.
 */
export async function checkConditionalWrites(bucket: Bucket): Promise<void> {
  const races = await Promise.all(Array.from({ length: PROBE.races }, () => hasOneWinner(bucket)));
  if (races.every(Boolean)) return;

  throw new InputError(
    `The store ${bucket.address} does not honour conditional writes (If-None-Match), so two workers could ` +
      "spend the same money and the cap would not hold. Use a store that does, such as Amazon S3, or Versity's gateway from 1.8.",
  );
}
