import { useState } from 'preact/hooks';
import { counted, wholeNumber } from '../../../../base/wording.js';
import { formatUsd } from '../../../../domain/money.js';
import { runRoute } from '../../../../domain/viewer-routes.js';
import type { ListedRun, RunsPage } from '../../page/data.js';
import { useTitle } from '../hooks.js';
import { Charts, BoldOpening, Pill, Problem, Waiting } from '../parts.js';
import { RUNS_PATH } from '../paths.js';
import { useData } from '../source.js';
import { ComparePicker } from './compare-picker.js';

const PAUSE_MS = 1500;
const MOST_DECISIONS = 3;
const RUNS_AT_FIRST = 50;

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function Outcome({ decisions, scores }: ListedRun) {
  if (decisions.length === 0)
    return (
      <p>
        {scores.map(({ group, mean }) => `${group} scores ${mean.toFixed(2)}`).join(', ') ||
          'No cell has a score.'}
      </p>
    );

  const rest = decisions.length - MOST_DECISIONS;
  return (
    <>
      {decisions.slice(0, MOST_DECISIONS).map(({ tone, reason }) => (
        <p key={reason} class={`decision ${tone}`}>
          <BoldOpening line={reason} />
        </p>
      ))}
      {rest > 0 && <p class="note">And {counted(rest, 'other group')}.</p>}
    </>
  );
}

function Run({ run }: { run: ListedRun }) {
  const { id, status, isIdle, set, created_at: createdAt, finished, planned, cost_usd: usd } = run;

  return (
    <li>
      <div>
        <a class="name" href={runRoute(id)}>
          {id}
        </a>{' '}
        {status !== 'complete' && (
          <Pill tone={status === 'stopped' ? 'neutral' : 'open'}>{isIdle ? 'unfinished' : status}</Pill>
        )}
        <p class="note">
          {set} · {dates.format(Date.parse(createdAt) || 0)}
        </p>
        <p class="note">
          <a href={runRoute(id, 'cells')}>
            {wholeNumber(finished)} of {counted(planned, 'cell')}
          </a>{' '}
          · {formatUsd(usd)}
        </p>
      </div>
      <div>
        <Outcome {...run} />
      </div>
    </li>
  );
}

function Damaged({ damaged }: Pick<RunsPage, 'damaged'>) {
  return (
    <section class="card problem bad">
      <h2>Damaged runs</h2>
      <ul>
        {damaged.map(({ id, error }) => (
          <li key={id}>
            <strong>{id}</strong>: {error}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function RunsView() {
  const { data, error } = useData<RunsPage>(RUNS_PATH, {
    pauseAfter: ({ unread }) => (unread > 0 ? 0 : PAUSE_MS),
  });
  const [most, setMost] = useState(RUNS_AT_FIRST);
  useTitle(data && `Runs of ${data.project}`);
  if (!data) return <Waiting error={error} />;

  const { project, runs, damaged, unread, charts } = data;
  return (
    <>
      <h1 class="title">Runs of {project}</h1>
      <Problem error={error} />
      <section class="card">
        {runs.length + unread === 0 && (
          <p>
            There is no run yet. Start one with <code>assay run</code>, and it appears here.
          </p>
        )}
        {runs.length > 0 && <ComparePicker runs={runs} />}
        <ol class="runs">
          {runs.slice(0, most).map((run) => (
            <Run key={run.id} run={run} />
          ))}
        </ol>
        {runs.length > most && (
          <button type="button" onClick={() => setMost(Infinity)}>
            Show {counted(runs.length - most, 'older run')}
          </button>
        )}
        {unread > 0 && (
          <p class="note" role="status">
            Reading {counted(unread, 'more run')}…
          </p>
        )}
      </section>
      {damaged.length > 0 && <Damaged damaged={damaged} />}
      <Charts charts={charts} />
    </>
  );
}
