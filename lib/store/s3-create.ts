import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  DeleteObjectCommand,
  HeadObjectCommand,
  PutObjectCommand,
  type S3ServiceException,
} from '@aws-sdk/client-s3';
import { InputError } from '../spec/input-error.js';
import { bodyOf, statusOf, type Bucket } from './s3-client.js';

const STATUS = { conflict: 409, exists: 412, unsupported: 501 };
const MOST_CONFLICTS = 8;
const CONFLICT_WAIT_MS = 25;
const PROBE = { races: 3, writers: 4 };

async function writerOf({ client, name }: Bucket, key: string): Promise<string | undefined> {
  const { Metadata } = await client.send(new HeadObjectCommand({ Bucket: name, Key: key }));
  return Metadata?.writer;
}

/** Writes an object unless its key is taken, and says whether this call wrote it. */
export async function createObject(bucket: Bucket, key: string, data: Buffer | string): Promise<boolean> {
  const writer = randomUUID();
  const input = { Bucket: bucket.name, Key: key, Body: bodyOf(data), IfNoneMatch: '*', Metadata: { writer } };

  for (let conflicts = 0; ; conflicts++) {
    try {
      await bucket.client.send(new PutObjectCommand(input));
      return true;
    } catch (error) {
      if (statusOf(error) === STATUS.exists) {
        // When the answer to a write is lost, the SDK sends it again, and the object in its way is its own.
        const isFirstTry = conflicts === 0 && (error as S3ServiceException).$metadata.attempts === 1;
        return !isFirstTry && (await writerOf(bucket, key)) === writer;
      }

      // Amazon answers 409 while another write to the key is under way, and that write may yet fail.
      if (statusOf(error) !== STATUS.conflict || conflicts === MOST_CONFLICTS) throw error;
      await sleep(CONFLICT_WAIT_MS * 2 ** conflicts * Math.random());
    }
  }
}

async function hasOneWinner(bucket: Bucket): Promise<boolean> {
  const key = `${bucket.prefix}.probe/${randomUUID()}`;
  const write = () => createObject(bucket, key, 'Assay checks conditional writes here. This can be deleted.');

  try {
    const wins = [...(await Promise.all(Array.from({ length: PROBE.writers }, write))), await write()];
    // Nothing else needs the right to delete, so a store may well withhold it.
    await bucket.client
      .send(new DeleteObjectCommand({ Bucket: bucket.name, Key: key }))
      .catch(() => undefined);
    return wins.filter(Boolean).length === 1;
  } catch (error) {
    if (statusOf(error) === STATUS.unsupported) return false;
    throw error;
  }
}

/** Some servers ignore If-None-Match, and some obey it only when writers do not overlap, so the probe is a race. */
export async function checkConditionalWrites(bucket: Bucket): Promise<void> {
  const races = await Promise.all(Array.from({ length: PROBE.races }, () => hasOneWinner(bucket)));
  if (races.every(Boolean)) return;

  throw new InputError(
    `The store ${bucket.address} does not honour conditional writes (If-None-Match), so two workers could ` +
      'spend the same money and the cap would not hold. Use a store that does, such as Amazon S3 or a MinIO of 2025 or later.',
  );
}
