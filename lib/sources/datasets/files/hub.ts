/** The Hugging Face URL and token, from the same environment variables that its own clients read. */
export function hubOf(env: NodeJS.ProcessEnv): { hubUrl: string; accessToken: string | undefined } {
  return {
    hubUrl: (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, ''),
    accessToken: env.HF_TOKEN || undefined,
  };
}

export interface Address {
  url: string;
  headers: Record<string, string>;
}

/** Percent-encodes each segment, since file names may contain `#`, `?` or a literal `%20`. */
export function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}

export function hubFile(env: NodeJS.ProcessEnv, repo: string, revision: string, path: string): Address {
  const { hubUrl, accessToken } = hubOf(env);
  return {
    url: `${hubUrl}/datasets/${repo}/resolve/${revision}/${encodePath(path)}`,
    headers: accessToken ? { authorization: `Bearer ${accessToken}` } : {},
  };
}
