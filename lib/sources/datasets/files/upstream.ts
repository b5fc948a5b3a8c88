import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { once } from 'es-toolkit';
import { sha256OfFiles } from '../../../base/hash.js';
import { InputError } from '../../../base/input-error.js';
import { displayPath } from '../../../base/text-file.js';
import { byCodePoint } from '../../../runtime/bm25/text-files.js';
import { pathFinder, type DataFiles } from './data-files.js';
import { download } from './download.js';
import { encodePath, hubFile, type Address } from './hub.js';

/** A revision of a public repository, with the SHA-256 of every file that is taken from it. */
export interface Upstream {
  host: 'huggingface' | 'github';
  repo: string;
  revision: string;
  /** Where its files lie in the dataset's layout. */
  prefix?: string;
  files?: Record<string, string>;
  /**
   * The path of a checksum file in the revision, in `sha256sum` format. Used when there are too many files to pin here.
   */
  sums?: string;
  /** Files that are pinned by a single hash: that of their contents concatenated in this order. */
  joined?: { paths: string[]; sha256: string };
}

interface Network {
  env: NodeJS.ProcessEnv;
  progress: (message: string) => void;
}

function addressOf({ host, repo, revision }: Upstream, path: string, env: NodeJS.ProcessEnv): Address {
  if (host === 'huggingface') return hubFile(env, repo, revision, path);

  const base = (env.ASSAY_GITHUB_ENDPOINT || 'https://raw.githubusercontent.com').replace(/\/+$/, '');
  return { url: `${base}/${repo}/${revision}/${encodePath(path)}`, headers: {} };
}

async function readSums(file: string): Promise<Record<string, string>> {
  const lines = [...(await readFile(file, 'utf8')).matchAll(/^([0-9a-f]{64}) [ *](?:\.\/)?(.+?)\r?$/gm)];
  const safe = lines.filter(([, , path = '']) => !path.split('/').includes('..'));
  if (safe.length > 0) return Object.fromEntries(safe.map(([, hash = '', path = '']) => [path, hash]));

  await rm(file);
  throw new InputError('the download lists no hash. Try again, or give --data.', { file: displayPath(file) });
}

/** A function for each file of `upstream` that fetches and checks it, by its path in the layout. */
async function fetchersOf(upstream: Upstream, folder: string, { env, progress }: Network) {
  const { repo, revision, prefix = '', sums, joined } = upstream;
  const fetchFile = async (path: string, sha256: string | null) => {
    const file = join(folder, repo, revision, path);
    await download({ ...addressOf(upstream, path, env), file, sha256 }, progress);
    return file;
  };
  const hashes = { ...(sums ? await readSums(await fetchFile(sums, null)) : {}), ...upstream.files };

  if (joined) {
    const parts: string[] = [];
    for (const path of joined.paths) parts.push(await fetchFile(path, hashes[path] ?? null));
    if ((await sha256OfFiles(parts)) !== joined.sha256) {
      await rm(join(folder, repo, revision), { recursive: true });
      throw new InputError(
        `${joined.paths.join(', ')} of ${repo} do not have their pinned SHA-256, ${joined.sha256}. Try again, or give --data.`,
      );
    }
  }
  return Object.entries(hashes).map(([path, hash]) => [prefix + path, () => fetchFile(path, hash)] as const);
}

/** The files of pinned revisions. Each is downloaded into `folder` when it is first asked for. */
export function upstreamFiles(upstreams: readonly Upstream[], folder: string, network: Network): DataFiles {
  const open = once(async () => {
    const found = await Promise.all(upstreams.map((upstream) => fetchersOf(upstream, folder, network)));
    const fetchers = new Map(found.flat());
    const paths = [...fetchers.keys()].sort(byCodePoint);
    return { fetchers, paths, find: pathFinder(paths) };
  });

  return {
    folder,
    used: new Set(upstreams.map(({ repo }) => join(folder, repo))),
    list: async (pattern) => (await open()).paths.filter((path) => pattern.test(path)),
    async get(path) {
      const { fetchers, find } = await open();
      const fetchFile = fetchers.get(find(path) ?? path);
      if (fetchFile) return fetchFile();
      throw new InputError(`The pinned revision has no hash for ${path}. Give --data a copy that holds it.`);
    },
  };
}
