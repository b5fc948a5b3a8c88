import { placeOf } from '../../page/cell-place.js';
import type { CellPlace } from '../../page/data.js';
import { useKeys } from '../hooks.js';
import { Choice, Pill, Problem, Waiting } from '../parts.js';
import { cellLink, cellName, placesOf, runOf, useResults } from '../results/context.js';
import { adjust } from '../route.js';
import { Result, Text } from './result.js';
import { Transcript } from './transcript.js';
import { TwoCells } from './two-cells.js';
import { useCell } from './use-cell.js';

function OneCell({ place }: { place: CellPlace }) {
  const results = useResults();
  const { data: page, error } = useCell(place);
  if (!page) return <Waiting error={error} />;

  return (
    <div class="columns uneven">
      <article class="card cell">
        <h3>
          Result<Pill tone={page.isRunning ? 'open' : page.tone}>{page.result}</Pill>
        </h3>
        <Result place={place} page={page} />
        {page.history && (
          <a href={page.history} target="_blank" rel="noreferrer">
            Temporal history
          </a>
        )}
        <code class="command note">
          assay show {results.page.groups[place.group]?.run} {place.cell}
        </code>
      </article>
      <section class="card cell">
        <h3>Transcript</h3>
        <Transcript steps={page.steps} />
        {page.isRunning && <p class="note waiting">Steps appear as each model call ends…</p>}
        {!page.isRunning && page.steps.length === 0 && <p class="note">No steps were recorded.</p>}
      </section>
    </div>
  );
}

function BesidePicker({ place, beside }: { place: CellPlace; beside?: CellPlace }) {
  const results = useResults();
  const keyOf = (each: CellPlace) => `${runOf(results, each) ?? ''} ${each.cell}`;
  const others = placesOf(results, place.item)
    .flat()
    .filter((each) => keyOf(each) !== keyOf(place));
  if (others.length === 0) return null;

  const choose = (key: string) => {
    const chosen = others.find((each) => keyOf(each) === key);
    adjust(cellLink(results, place, chosen));
  };
  return (
    <Choice
      label="Beside"
      any={beside ? 'Alone' : 'Put beside…'}
      value={beside && keyOf(beside)}
      options={others.map((each) => [keyOf(each), `Beside ${cellName(results, each)}`])}
      onChoose={choose}
    />
  );
}

export function CellView() {
  const results = useResults();
  const { page, items, query, link } = results;
  const find = (cell = '', run = page.groups[0]?.run) => placeOf(cell, page, run);
  const [place, beside] = [find(query.id, query.run), find(query.beside, query.besideRun)];
  const item = place && items[place.item];
  const up = item && link('item', { id: item.id });
  useKeys({ Escape: up });
  if (!place || !item) return <Problem error={`There is no cell "${query.id ?? ''}" here.`} />;

  return (
    <>
      <header class="subject">
        <h1>
          <a href={up}>{item.id}</a> {cellName(results, place)}
        </h1>
        <BesidePicker place={place} beside={beside} />
      </header>
      <Text text={item.prompt} look="prose prompt short" />
      {beside ? <TwoCells first={place} second={beside} /> : <OneCell place={place} />}
    </>
  );
}
