import type { ClientRequest } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { S3Client, S3ServiceException } from '@aws-sdk/client-s3';
import { causeOf, InputError } from '../../base/input-error.js';
import { proxyAgents } from '../../base/network.js';
import { StoreError } from './store.js';

const AMAZON = new URL('https://s3.amazonaws.com');
const TIMEOUTS = { connectionTimeout: 5000, socketTimeout: 30_000 };
const FEWEST_TRIES = 5;
const LONGEST_WAIT_MS = 2000;
/** Statuses worth a retry. Amazon answers 409 while another write to the key is under way, which may yet fail. */
const RETRYABLE_STATUSES = [408, 409, 429, 500, 502, 503, 504];

const FIXES: Record<string, string> = {
  NoSuchBucket: 'Create the bucket, or correct "store" in the configuration.',
  CredentialsProviderError: 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.',
  InvalidAccessKeyId: 'Correct AWS_ACCESS_KEY_ID.',
  SignatureDoesNotMatch: 'Correct AWS_SECRET_ACCESS_KEY.',
  AccessDenied: 'The credentials must allow s3:GetObject, s3:PutObject and s3:ListBucket.',
};
const TRY_AGAIN = 'Nothing stored is lost. Once it is back, run "assay resume".';

/** A prefix in a bucket, with the client that reaches it. */
export interface Bucket {
  client: S3Client;
  name: string;
  /** Empty, or ends with a slash. */
  prefix: string;
  /** The location and its server, for messages. */
  address: string;
  /** How long a request is retried while the server is unavailable. */
  patienceMs: number;
}

export const ALREADY_EXISTS = 412;

/**
 * Stops a connection from being reused after a refused conditional write. MinIO closes it without notice, which would
 * fail the next request on it.
 */
function dropRefusedConnections(client: S3Client): void {
  client.middlewareStack.add(
    (next) => async (args) => {
      const result = await next(args);
      const { statusCode, body } = result.response as { statusCode: number; body: { req: ClientRequest } };
      if (statusCode === ALREADY_EXISTS) body.req.shouldKeepAlive = false;
      return result;
    },
    { step: 'deserialize', priority: 'low' },
  );
}

export async function openBucket(location: string, patienceMs: number): Promise<Bucket> {
  const [, name, path = ''] = /^s3:\/\/([\w.-]+)(\/.*)?$/.exec(location) ?? [];
  if (!name) throw new InputError(`The store "${location}" names no bucket. Write it as s3://bucket/prefix.`);

  const { env } = process;
  // Silences the SDK's warning, in every command, that later releases drop Node 20. The locked release supports it.
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;
  const client = new S3Client({
    endpoint,
    forcePathStyle: endpoint !== undefined,
    // The default region works anywhere: other servers accept any, and Amazon redirects to the bucket's own.
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || (env.AWS_PROFILE ? undefined : 'us-east-1'),
    followRegionRedirects: true,
    // Several S3-compatible servers refuse the checksums that the SDK would otherwise add.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { ...TIMEOUTS, ...(await proxyAgents(URL.parse(endpoint ?? '') ?? AMAZON, env)) },
  });

  dropRefusedConnections(client);

  const folders = path.split('/').filter((folder) => folder !== '');
  const prefix = folders.map((folder) => `${folder}/`).join('');
  return { client, name, prefix, patienceMs, address: endpoint ? `${location} at ${endpoint}` : location };
}

/** The HTTP status of an error that the server answered with. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
}

function isTransient(error: unknown): boolean {
  const status = statusOf(error);
  if (status !== undefined) return RETRYABLE_STATUSES.includes(status);
  return !(error instanceof Error && error.name in FIXES);
}

/**
 * Retries a request after transient failures, for `patienceMs`. The SDK's own retries last about a second, which is too
 * short for a restart of the server.
 */
export async function withRetries<T>(bucket: Bucket, request: (isRetry: boolean) => Promise<T>): Promise<T> {
  const deadline = Date.now() + bucket.patienceMs;

  for (let tries = 1; ; tries++) {
    try {
      return await request(tries > 1);
    } catch (error) {
      if (!isTransient(error) || (tries >= FEWEST_TRIES && Date.now() >= deadline)) throw error;
      await sleep(Math.min(25 * 2 ** tries, LONGEST_WAIT_MS) * Math.random());
    }
  }
}

export function storeError({ address }: Bucket, error: unknown): StoreError {
  const fix = FIXES[error instanceof Error ? error.name : ''] ?? TRY_AGAIN;
  return new StoreError(`Cannot use the store ${address}: ${causeOf(error).replace(/\.$/, '')}. ${fix}`);
}

/** Bodies are sent as buffers, because the SDK mistakes an empty string for a stream of unknown length. */
export function bodyOf(data: Buffer | string): Buffer {
  return typeof data === 'string' ? Buffer.from(data) : data;
}
