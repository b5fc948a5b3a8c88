import { counted } from '../../../../base/wording.js';
import type { CellPage, CellPlace } from '../../page/data.js';
import { Folded, Pill, Waiting } from '../parts.js';
import { cellLink, cellName, useResults } from '../results/context.js';
import { partingOf, type Parting } from './parting.js';
import { Result } from './result.js';
import { Transcript } from './transcript.js';
import { useCell } from './use-cell.js';

function describe({ calls, rest }: Parting): string {
  if (rest.flat().every(({ tool }) => tool === null))
    return calls === 0 ? 'Neither called a tool' : 'They made the same tool calls';
  return calls === 0
    ? 'They part at their first tool call'
    : `They part after ${counted(calls, 'tool call')}`;
}

function Side({ place, page, steps }: { place: CellPlace; page: CellPage; steps: CellPage['steps'] }) {
  const results = useResults();
  const endsWithAnswer = steps.at(-1)?.tool === null && steps.at(-1)?.output === page.answer;

  return (
    <article class="card cell">
      <h3>
        <a href={cellLink(results, place)}>{cellName(results, place)}</a>
        <Pill tone={page.tone}>{page.result}</Pill>
      </h3>
      <Transcript steps={endsWithAnswer ? steps.slice(0, -1) : steps} opensFirst />
      <Result place={place} page={page} />
    </article>
  );
}

/** Two cells side by side, from where they part. */
export function TwoCells({ first, second }: { first: CellPlace; second: CellPlace }) {
  const [own, theirs] = [useCell(first), useCell(second)];
  if (!own.data || !theirs.data) return <Waiting error={own.error ?? theirs.error} />;

  const parting = partingOf(own.data.steps, theirs.data.steps);
  return (
    <>
      <section class="card cell">
        <h2>{describe(parting)}</h2>
        {parting.calls > 0 && (
          <Folded summary="What both did">
            <Transcript steps={parting.shared} />
          </Folded>
        )}
      </section>
      <div class="columns">
        <Side place={first} page={own.data} steps={parting.rest[0]} />
        <Side place={second} page={theirs.data} steps={parting.rest[1]} />
      </div>
    </>
  );
}
