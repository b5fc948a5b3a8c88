import { git } from '../../base/git.js';
import { InputError } from '../../base/input-error.js';
import { resolveCommit } from '../../base/repository.js';

export interface PastCommit {
  hash: string;
  parents: string[];
  subject: string;
  /** The rest of the message, less trailers such as `Signed-off-by`. */
  body: string;
}

const TRAILERS = /(^|\n\n)(\w+(-\w+)+: .*(\n|$))+$/;

async function expand(root: string, revision: string): Promise<string[]> {
  const resolve = (name: string) => resolveCommit(root, name || 'HEAD', '--from-commit');
  const [from = '', to] = revision.split(/\.{2,3}/);
  if (to === undefined) return [await resolve(from)];

  const listed = await git(root, ['rev-list', '--reverse', `${await resolve(from)}..${await resolve(to)}`]);
  if (listed !== '') return listed.split('\n');
  throw new InputError(`--from-commit: there is no commit in ${revision}. Put the older one first.`);
}

async function describe(root: string, hash: string): Promise<PastCommit> {
  const format = '--format=%P%x00%s%x00%b';
  const fields = await git(root, [
    'log',
    '-1',
    '--no-show-signature',
    '--encoding=UTF-8',
    format,
    hash,
    '--',
  ]);
  const [parents = '', subject = '', body = ''] = fields.split('\0');
  return {
    hash,
    parents: parents.split(' ').filter(Boolean),
    subject,
    body: body.trim().replace(TRAILERS, ''),
  };
}

/** The commits that some revisions and ranges name, each once. */
export async function findCommits(root: string, revisions: readonly string[]): Promise<PastCommit[]> {
  const hashes = new Set<string>();
  for (const revision of revisions) {
    for (const hash of await expand(root, revision)) hashes.add(hash);
  }

  const commits: PastCommit[] = [];
  for (const hash of hashes) commits.push(await describe(root, hash));
  return commits;
}
