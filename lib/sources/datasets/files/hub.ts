/** Where Hugging Face is, by the variables that its own clients read. */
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

/** Names may hold `#`, `?` and a literal `%20`, all of which must arrive as they are. */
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
