import {
  DeleteObjectCommand,
  GetObjectCommand,
  NoSuchKey,
  paginateListObjectsV2,
  PutObjectCommand,
} from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import { InputError } from '../../base/input-error.js';
import { bodyOf, openBucket, withRetries, storeError, type Bucket } from './s3-client.js';
import { checkConditionalWrites, createObject } from './s3-create.js';
import type { Store } from './store.js';

const DELETES_AT_ONCE = 32;

async function getObject({ client, name }: Bucket, key: string): Promise<Buffer | null> {
  try {
    const { Body } = await client.send(new GetObjectCommand({ Bucket: name, Key: key }));
    return Buffer.from((await Body?.transformToByteArray()) ?? []);
  } catch (error) {
    // A missing bucket is a 404 too, and must not read as an empty ledger.
    if (error instanceof NoSuchKey) return null;
    throw error;
  }
}

async function listNames({ client, name }: Bucket, prefix: string): Promise<string[]> {
  const keys: (string | undefined)[] = [];

  for await (const page of paginateListObjectsV2(
    { client },
    { Bucket: name, Prefix: prefix, Delimiter: '/' },
  )) {
    keys.push(...(page.Contents ?? []).map(({ Key }) => Key));
    keys.push(...(page.CommonPrefixes ?? []).map(({ Prefix }) => Prefix));
  }

  const names = keys.map((key = '') => key.slice(prefix.length).replace(/\/$/, ''));
  return names.filter((found) => found !== '' && !found.startsWith('.'));
}

/** Deletes one object at a time, since servers disagree on the checksum that a batch must have. */
async function removeObjects({ client, name }: Bucket, key: string): Promise<void> {
  const inTurn = pLimit(DELETES_AT_ONCE);
  const remove = (Key?: string) => inTurn(() => client.send(new DeleteObjectCommand({ Bucket: name, Key })));

  for await (const page of paginateListObjectsV2({ client }, { Bucket: name, Prefix: `${key}/` })) {
    await Promise.all((page.Contents ?? []).map(({ Key }) => remove(Key)));
  }
  await remove(key);
}

/** A store at `s3://bucket/prefix`, on Amazon S3 or the server that AWS_ENDPOINT_URL names. */
export async function s3Store(location: string, patienceMs: number): Promise<Store> {
  const bucket = await openBucket(location, patienceMs);
  const { client, name, prefix } = bucket;
  let probe: Promise<void> | undefined;

  function explained<T>(work: Promise<T>): Promise<T> {
    return work.catch((error: unknown) => {
      throw error instanceof InputError ? error : storeError(bucket, error);
    });
  }

  /** Conditional writes are checked at the first write, not on opening, so that a report needs only read access. */
  async function create(key: string, data: Buffer | string): Promise<boolean> {
    probe ??= checkConditionalWrites(bucket).catch((error: unknown) => {
      probe = undefined;
      throw error;
    });
    await probe;
    return createObject(bucket, prefix + key, data);
  }

  return {
    location: location.replace(/\/+$/, ''),
    remote: true,
    get: (key) => explained(withRetries(bucket, () => getObject(bucket, prefix + key))),
    create: (key, data) => explained(create(key, data)),
    list: (folder) => explained(withRetries(bucket, () => listNames(bucket, `${prefix}${folder}/`))),
    remove: (key) => explained(withRetries(bucket, () => removeObjects(bucket, prefix + key))),
    async put(key, data) {
      const input = { Bucket: name, Key: prefix + key, Body: bodyOf(data) };
      await explained(withRetries(bucket, () => client.send(new PutObjectCommand(input))));
    },
  };
}
