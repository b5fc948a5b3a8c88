import { counted, wholeNumber } from '../../../../base/wording.js';
import { formatUsd } from '../../../../domain/money.js';
import type { RunProgress } from '../../page/data.js';
import { Pill } from '../parts.js';
import { cellLink, cellName, useResults } from './context.js';

const MOST_LISTED = 12;

export function Progress({ progress, listsCells }: { progress: RunProgress; listsCells: boolean }) {
  const results = useResults();
  const {
    isIdle,
    finished,
    planned,
    cost_usd: spent,
    reserved_usd: reserved,
    cap_usd: cap,
    running,
  } = progress;

  return (
    <section class="card progress" aria-label="Progress">
      <p>
        <Pill tone="open">{isIdle ? 'unfinished' : 'running'}</Pill>
        <a href={results.link('cells')}>
          {wholeNumber(finished)} of {counted(planned, 'cell')}
        </a>
        <progress aria-label="Cells finished" value={finished} max={planned} />
        <span>
          {formatUsd(spent)} spent{cap !== null && ` of ${formatUsd(cap)}`}
          {reserved > 0 && <span class="note"> and {formatUsd(reserved)} reserved</span>}
        </span>
      </p>
      {isIdle && (
        <p class="note">
          No agent is at work. The run may be paused or in a long step, or its worker may have died. To see
          which:
          <code>assay status {results.page.groups[0]?.run}</code>
        </p>
      )}
      {listsCells && !isIdle && running.length > 0 && (
        <p class="note">
          At work:
          {running.slice(0, MOST_LISTED).map((place) => (
            <a key={place.cell} href={cellLink(results, place)}>
              {results.items[place.item]?.id}: {cellName(results, place)}
            </a>
          ))}
          {running.length > MOST_LISTED && `and ${running.length - MOST_LISTED} more`}
        </p>
      )}
    </section>
  );
}
