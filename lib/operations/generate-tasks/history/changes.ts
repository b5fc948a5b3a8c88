/** A repository's history as merged changes: a merge, a squash or a lone commit. */
import { git } from '../../../base/git.js';
import { InputError } from '../../../base/input-error.js';
import { resolveCommit } from '../../../base/repository.js';

export interface PastChange {
  hash: string;
  parents: string[];
  subject: string;
  body: string;
}

const MERGE_SUBJECT = /^Merge (pull request|(remote-tracking )?branch|tag|commit|PR)\b/i;
const PULL_REQUEST = /^Merge pull request|\(#\d+\)$/;
const MOST_COMMITS_IN_A_CHANGE = 15;
const MOST_READ = 10_000;

async function log(root: string, ...revisions: string[]): Promise<PastChange[]> {
  const format = ['-z', '--no-show-signature', '--encoding=UTF-8', '--format=%H%x01%P%x01%s%x01%b'];
  const entries = await git(root, [
    'log',
    '--first-parent',
    `--max-count=${MOST_READ}`,
    ...format,
    ...revisions,
    '--',
  ]);

  return entries
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [hash = '', parents = '', subject = '', ...body] = entry.split('\x01');
      return { hash, parents: parents.split(' ').filter(Boolean), subject, body: body.join('').trim() };
    });
}

/** The commits that a merge brings in, the newest first. */
async function mergedBy(root: string, { parents: [into, from] }: PastChange): Promise<PastChange[]> {
  return into === undefined || from === undefined ? [] : log(root, from, `^${into}`);
}

/** The message that git or GitHub gives a merge says nothing, so its title or its branch's first commit speaks for it. */
function described(change: PastChange, merged: PastChange[]): PastChange {
  if (change.parents.length < 2 || !MERGE_SUBJECT.test(change.subject)) return change;

  const [title = '', ...rest] = change.body.split('\n');
  const first = merged.findLast(({ parents }) => parents.length === 1);
  if (/^Merge pull request/.test(change.subject) && title)
    return { ...change, subject: title, body: rest.join('\n').trim() || (first?.body ?? '') };
  return first ? { ...change, subject: first.subject, body: first.body } : change;
}

/** Changes from the newest back. The merge of a whole release or branch is taken apart. */
export async function* changesBefore(root: string, line: PastChange[] | string): AsyncGenerator<PastChange> {
  for (const change of typeof line === 'string' ? await log(root, line) : line) {
    const merged = await mergedBy(root, change);
    const isSeveral =
      merged.length > MOST_COMMITS_IN_A_CHANGE || merged.some(({ subject }) => PULL_REQUEST.test(subject));
    // Within a branch, a merge that is no pull request only brings in what the main line has already.
    const isCatchingUp = typeof line !== 'string' && merged.length > 0 && !PULL_REQUEST.test(change.subject);

    if (isCatchingUp) continue;
    if (isSeveral) yield* changesBefore(root, merged);
    else yield described(change, merged);
  }
}

async function expand(root: string, revision: string): Promise<PastChange[]> {
  const resolve = (name: string) => resolveCommit(root, name || 'HEAD', '--from-commit');
  const [from = '', to] = revision.split(/\.{2,3}/);
  if (to === undefined) return log(root, '--max-count=1', await resolve(from));

  const listed = await log(root, `${await resolve(from)}..${await resolve(to)}`);
  if (listed.length > 0) return listed.reverse();
  throw new InputError(`--from-commit: there is no commit in ${revision}. Put the older one first.`);
}

/** The changes that some revisions and ranges name, each once. */
export async function findChanges(root: string, revisions: readonly string[]): Promise<PastChange[]> {
  const changes = new Map<string, PastChange>();

  for (const revision of revisions) {
    for (const change of await expand(root, revision))
      changes.set(change.hash, described(change, await mergedBy(root, change)));
  }
  return [...changes.values()];
}
