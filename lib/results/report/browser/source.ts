import { createContext } from 'preact';
import { useContext, useEffect, useMemo, useState } from 'preact/hooks';

/** Where the data is: in the page itself, or with the viewer. */
export interface Source {
  /** The path of a file's own page. The viewer has none. */
  home?: string;
  /** The data that a file holds for a path. */
  embedded: (path: string) => unknown;
}

export interface Loaded<Data> {
  data?: Data;
  error?: string;
}

export const SourceContext = createContext<Source>({ embedded: () => undefined });

const GONE = 'The viewer does not answer. Start it again with "assay view".';
const RETRY_MS = 2000;

/** Resolves at once in a tab that is on show, and otherwise when it next is, unless `signal` aborts first. */
function whenVisible(signal: AbortSignal): Promise<unknown> {
  if (!document.hidden) return Promise.resolve();
  return new Promise((resolve) =>
    document.addEventListener('visibilitychange', resolve, { once: true, signal }),
  );
}

async function load<Data>(path: string): Promise<Loaded<Data>> {
  try {
    const reply = await fetch(`/api/${path}`);
    return reply.ok ? { data: (await reply.json()) as Data } : { error: (await reply.text()).trim() };
  } catch {
    return { error: GONE };
  }
}

export interface Refreshing<Data> {
  /** How long to wait before asking again. Null for never. */
  pauseAfter?: (data: Data) => number | null;
  /** Asks again whenever this changes. */
  version?: unknown;
  /** What has been shown stays until its successor comes, while this is the same. It defaults to the path. */
  subject?: string;
}

/** The data at a path. When a later request fails, the data stays beside the error. A hidden tab does not poll. */
export function useData<Data>(
  path: string | null,
  { pauseAfter, version, subject = path ?? '' }: Refreshing<Data> = {},
): Loaded<Data> {
  const { home, embedded } = useContext(SourceContext);
  const isFile = home !== undefined;
  const inFile = useMemo(
    () => (isFile && path !== null ? (embedded(path) as Data | undefined) : undefined),
    [path],
  );
  const [loaded, setLoaded] = useState<Loaded<Data> & { subject?: string }>({});

  useEffect(() => {
    if (isFile || path === null) return undefined;

    const wanted = new AbortController();
    const ask = async () => {
      const next = await load<Data>(path);
      if (wanted.signal.aborted) return;
      setLoaded((last) => ({ data: last.subject === subject ? last.data : undefined, ...next, subject }));

      const pause = next.data === undefined ? RETRY_MS : (pauseAfter?.(next.data) ?? null);
      if (pause === null) return;
      const timer = setTimeout(() => void whenVisible(wanted.signal).then(ask), pause);
      wanted.signal.onabort = () => clearTimeout(timer);
    };
    void ask();
    return () => wanted.abort();
  }, [path, version]);

  if (path === null) return {};
  if (isFile)
    return inFile === undefined ? { error: 'This file has nothing at that address.' } : { data: inFile };
  return loaded.subject === subject ? loaded : {};
}
