import { createHash } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { objectOf } from '../../base/json.js';
import { proxiedFetch } from '../../base/network.js';
import { hubFile, hubOf } from '../../sources/datasets/files/hub.js';

const REPOSITORY_NAME = /^[\w-][\w.-]*\/[\w-][\w.-]*$/;
const NOT_FOUND = 404;

export const UPLOAD_FAILED = 'the upload failed';

export interface HubTrace {
  repo: string;
  revision: string;
  path: string;
}

/** Why a full run's trace cannot be uploaded, as far as the environment shows. */
export function uploadObstacle(env: NodeJS.ProcessEnv): string | null {
  if (!env.BENCH_TRACE_REPO)
    return 'BENCH_TRACE_REPO is not set, and a full trace goes to that Hugging Face dataset';
  if (!REPOSITORY_NAME.test(env.BENCH_TRACE_REPO)) return 'BENCH_TRACE_REPO is not of the form owner/name';
  return env.HF_TOKEN ? null : 'HF_TOKEN is not set, and the upload of a full trace needs it';
}

/** Whether a stored reason for not filing a record is a failed upload or an `uploadObstacle`. Others quote users' paths. */
export function isAboutUpload(reason: string): boolean {
  return [UPLOAD_FAILED, 'BENCH_TRACE_REPO', 'HF_TOKEN'].some((opening) => reason.startsWith(opening));
}

/**
 * Uploads a trace to the Hugging Face dataset that `BENCH_TRACE_REPO` names, creating it as private if it does not
 * exist. Throws if the dataset is public, because traces hold the datasets' text.
 */
export async function uploadTrace(file: string, path: string, env: NodeJS.ProcessEnv): Promise<HubTrace> {
  const hub = await import('@huggingface/hub');
  const { hubUrl, accessToken = '' } = hubOf(env);
  const access = { hubUrl, accessToken, fetch: proxiedFetch(env) };
  const repo = { type: 'dataset' as const, name: env.BENCH_TRACE_REPO ?? '' };

  const existing = await hub.datasetInfo({ name: repo.name, ...access }).catch((error: unknown) => {
    if (objectOf(error).statusCode !== NOT_FOUND) throw error;
  });
  if (!existing) await hub.createRepo({ repo, ...access, visibility: 'private' });
  else if (!existing.private) throw new Error(`${repo.name} is public, and traces hold the datasets' text`);

  const content = pathToFileURL(file);
  const result = await hub.uploadFile({ repo, ...access, file: { path, content }, useXet: false });
  if (!result) throw new Error('the server named no revision');
  return { repo: repo.name, revision: result.commit.oid, path };
}

export async function hashOfUploaded(
  { repo, revision, path }: HubTrace,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const { url, headers } = hubFile(env, repo, revision, path);
  const response = await proxiedFetch(env)(url, { headers });
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);

  const hash = createHash('sha256');
  await response.body.pipeTo(new WritableStream({ write: (chunk: Uint8Array) => void hash.update(chunk) }));
  return hash.digest('hex');
}
