import { S3Client, S3ServiceException } from '@aws-sdk/client-s3';
import { causeOf, InputError } from '../spec/input-error.js';
import { StoreError } from './store.js';

const TIMEOUTS = { connectionTimeout: 5000, socketTimeout: 30_000 };
const MOST_TRIES = 5;

const FIXES: Record<string, string> = {
  NoSuchBucket: 'Create the bucket, or correct "store" in the configuration.',
  CredentialsProviderError: 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.',
  InvalidAccessKeyId: 'Correct AWS_ACCESS_KEY_ID.',
  SignatureDoesNotMatch: 'Correct AWS_SECRET_ACCESS_KEY.',
  AccessDenied: 'The credentials must allow s3:GetObject, s3:PutObject and s3:ListBucket.',
};
const TRY_AGAIN = 'Nothing stored is lost. Once it is back, run "assay resume".';

/** A prefix in a bucket, and the way to it. */
export interface Bucket {
  client: S3Client;
  name: string;
  /** Empty, or ends with a slash. */
  prefix: string;
  /** The location and its server, for messages. */
  address: string;
}

export function openBucket(location: string): Bucket {
  const [, name, path = ''] = /^s3:\/\/([\w.-]+)(\/.*)?$/.exec(location) ?? [];
  if (!name) throw new InputError(`The store "${location}" names no bucket. Write it as s3://bucket/prefix.`);

  const { env } = process;
  // The SDK would warn in every command that its later releases drop Node 20. The lock file holds one that does not.
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;
  const client = new S3Client({
    endpoint,
    forcePathStyle: endpoint !== undefined,
    // Other servers take any region, and Amazon's redirects to the bucket's own.
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || (env.AWS_PROFILE ? undefined : 'us-east-1'),
    followRegionRedirects: true,
    // Several S3-compatible servers refuse the checksums that the SDK would otherwise add.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    maxAttempts: MOST_TRIES,
    requestHandler: TIMEOUTS,
  });

  const folders = path.split('/').filter((folder) => folder !== '');
  const prefix = folders.map((folder) => `${folder}/`).join('');
  return { client, name, prefix, address: endpoint ? `${location} at ${endpoint}` : location };
}

/** The HTTP status of an error that the server answered with. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
}

export function storeError({ address }: Bucket, error: unknown): StoreError {
  const fix = FIXES[error instanceof Error ? error.name : ''] ?? TRY_AGAIN;
  return new StoreError(`Cannot use the store ${address}: ${causeOf(error).replace(/\.$/, '')}. ${fix}`);
}

/** The SDK takes an empty string for a stream of unknown length. */
export function bodyOf(data: Buffer | string): Buffer {
  return typeof data === 'string' ? Buffer.from(data) : data;
}
