import { execa } from 'execa';

interface GitOptions {
  env?: Record<string, string>;
  input?: string;
}

/** Variables that a git hook sets, which would point every command at the hook's own repository. */
const UNSET = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Makes git behave the same for every user, in repositories that Assay creates. */
export const NEUTRAL_GIT = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Assay',
  GIT_AUTHOR_EMAIL: 'assay@example.invalid',
  GIT_AUTHOR_DATE: '2000-01-01T00:00:00Z',
  GIT_COMMITTER_NAME: 'Assay',
  GIT_COMMITTER_EMAIL: 'assay@example.invalid',
  GIT_COMMITTER_DATE: '2000-01-01T00:00:00Z',
};

/** Runs git's plumbing. It takes no optional lock, so that reading a user's repository never writes to it. */
export async function git(
  cwd: string,
  args: string[],
  { env, input = '' }: GitOptions = {},
): Promise<string> {
  const { stdout } = await execa('git', ['--no-optional-locks', ...args], {
    cwd,
    input,
    env: { ...UNSET, ...env },
    maxBuffer: 1 << 29,
  });
  return stdout;
}
