import { maxBy } from 'es-toolkit';
import { counted, wholeNumber } from '../../../../base/wording.js';
import type { CellPlace } from '../../page/data.js';
import { useKeys } from '../hooks.js';
import { Pill, Problem, Shaded, Waiting } from '../parts.js';
import { listIn, type IndexedItem } from '../results/cell-index.js';
import { cellLink, placesOf, useResults } from '../results/context.js';
import { listedItems } from '../results/items.js';
import { Result, Text } from './result.js';
import { useCell } from './use-cell.js';

/** The cell of another group whose score is furthest from this one's, and of the same repetition if several are. */
function counterpartOf({ cells }: IndexedItem, { group, rep }: CellPlace): CellPlace | undefined {
  const score = cells[group]?.find((each) => each.rep === rep)?.score ?? 0;
  const others = cells
    .flat()
    .filter((each) => each.group !== group)
    .sort((a, b) => Number(b.rep === rep) - Number(a.rep === rep));
  return maxBy(others, (each) => Math.abs((each.score ?? score) - score));
}

function CellCard({ item, place }: { item: IndexedItem; place: CellPlace }) {
  const results = useResults();
  const { data: page, error } = useCell(place);
  if (!page) return <Waiting error={error} />;

  const other = counterpartOf(item, place);
  return (
    <article class="card cell">
      <h3>
        Repetition {place.rep}
        <Pill tone={page.isRunning ? 'open' : page.tone}>{page.result}</Pill>
      </h3>
      <Result place={place} page={page} isBrief />
      <p class="links">
        <a href={cellLink(results, place)}>Transcript, {counted(page.steps.length, 'step')}</a>
        {other && <a href={cellLink(results, place, other)}>Beside {results.labels[other.group]}</a>}
      </p>
    </article>
  );
}

function Group({ item, group, places }: { item: IndexedItem; group: number; places: CellPlace[] }) {
  const score = item.scores[group] ?? null;

  return (
    <section class="group">
      <h2>
        {useResults().labels[group]} {score !== null && <Shaded score={score} />}
      </h2>
      {places.map((place) => (
        <CellCard key={place.cell} item={item} place={place} />
      ))}
      {places.length === 0 && <p class="note">No cell has finished.</p>}
    </section>
  );
}

/** An item's cells side by side. The arrows go through the list that it was opened from. */
export function ItemView() {
  const results = useResults();
  const { items, query, link } = results;
  const position = items.findIndex(({ id }) => id === query.id);
  const item = items[position];

  const listed = listedItems(results);
  const place = listed.findIndex((each) => each === item);
  const [previous, next] = [place - 1, place + 1].map(
    (at) => listed[at] && link('item', { id: listed[at].id, ...listIn(query) }),
  );
  const back = link('items', { ...listIn(query), at: query.id });
  useKeys({ ArrowLeft: previous, ArrowRight: next, Escape: back });
  if (!item) return <Problem error={`There is no item "${query.id ?? ''}" here.`} />;

  return (
    <>
      <header class="subject">
        <h1>
          {item.id}{' '}
          <span class="note">
            {item.cls}
            {place >= 0 && ` · ${wholeNumber(place + 1)} of ${wholeNumber(listed.length)}`}
          </span>
        </h1>
        <a class="button" href={previous} aria-label="Previous item">
          ←
        </a>
        <a class="button" href={next} aria-label="Next item">
          →
        </a>
        <a class="button" href={back}>
          Close
        </a>
      </header>
      <Text text={item.prompt} look="prose prompt" />
      <div class="columns">
        {placesOf(results, position).map((places, group) => (
          <Group key={group} item={item} group={group} places={places} />
        ))}
      </div>
    </>
  );
}
