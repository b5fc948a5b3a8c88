import { useEffect, useState } from 'preact/hooks';
import type { Tab } from '../../../../domain/viewer-routes.js';
import type { ResultsPage, RunUpdate } from '../../page/data.js';
import { RUNS_PATH, updatePath } from '../paths.js';
import { useData } from '../source.js';

/** A run that has ended is still watched, since it may be resumed or have a cell reset. */
const PAUSE_MS = { running: 400, ended: 1500 };
/** A page is fetched again at most this often, and less often when it is large. */
const LEAST_PAGE_PAUSE_MS = 500;
const PAGE_PAUSE_MS_PER_CELL = 0.5;
const MOST_FRESH_CELLS = 1000;

/** A page and, for a run in the viewer, what has happened since it was made. */
export function useLiveResults(base: string, tab: Tab, isFile: boolean) {
  const [version, setVersion] = useState(0);
  const { data: page, error } = useData<ResultsPage>(base, { version });

  const run = !isFile && base.startsWith(`${RUNS_PATH}/`) ? page?.groups[0]?.run : undefined;
  const { data: update, error: updateError } = useData<RunUpdate>(
    run === undefined ? null : updatePath(run, page?.asOf?.rows ?? 0),
    {
      subject: base,
      pauseAfter: ({ progress }) => PAUSE_MS[progress.status === 'running' ? 'running' : 'ended'],
    },
  );

  // A large run's page takes the viewer a second or two to make, and only the overview needs it new.
  const needsPage = tab === 'overview' || (update?.cells.entries.length ?? 0) > MOST_FRESH_CELLS;
  const isBehind = needsPage && update !== undefined && update.stamp !== page?.asOf?.stamp;
  useEffect(() => {
    if (!isBehind) return undefined;
    const pause = Math.max(LEAST_PAGE_PAUSE_MS, PAGE_PAUSE_MS_PER_CELL * (page?.cells.entries.length ?? 0));
    const timer = setTimeout(() => setVersion((last) => last + 1), pause);
    return () => clearTimeout(timer);
  }, [isBehind, page]);

  return { page, update, error: error ?? updateError };
}
