import { uniq } from 'es-toolkit';
import { useMemo } from 'preact/hooks';
import type { Query, Tab } from '../../../../domain/viewer-routes.js';
import { Choice } from '../parts.js';
import { adjust } from '../route.js';
import { filtersIn, listIn } from './cell-index.js';
import { useResults } from './context.js';

/** Chooses the items that the chosen group lost to another, or won from it. */
function Against({ change }: { change: (to: Query) => void }) {
  const {
    labels,
    query: { group, lost, won, by },
  } = useResults();
  const on = by ? ` on ${by}` : '';
  const options = labels
    .filter((label) => label !== group)
    .flatMap((label): [string, string][] => [
      [`-${label}`, `lost to ${label}${on}`],
      [`+${label}`, `won from ${label}${on}`],
    ]);
  const choose = (value: string) =>
    change({
      lost: undefined,
      won: undefined,
      by: value && by,
      [value.startsWith('-') ? 'lost' : 'won']: value.slice(1),
    });

  return (
    <Choice
      label="Against"
      any="Won or lost"
      value={lost ? `-${lost}` : won && `+${won}`}
      options={options}
      onChoose={choose}
    />
  );
}

/** The filters that items and cells share. They are kept in the address. */
export function Filters({ tab }: { tab: Tab }) {
  const { items, labels, query, link } = useResults();
  const classes = useMemo(() => uniq(items.map(({ cls }) => cls)), [items]);
  const tags = useMemo(
    () => uniq(items.flatMap(({ everyCell }) => everyCell).flatMap((cell) => cell.tags)).sort(),
    [items],
  );

  const addressWith = (to: Query) => link(tab, { ...listIn(query), ...to });
  const change = (to: Query) => adjust(addressWith(to));
  const hasGroups = labels.length > 1;

  return (
    <div class="filters" role="search">
      <input
        type="search"
        aria-label="Find an item"
        placeholder="Find an item"
        value={query.q ?? ''}
        onInput={({ currentTarget }) => adjust(addressWith({ q: currentTarget.value }), 'replaceState')}
      />
      {classes.length > 1 && (
        <Choice
          label="Class"
          any="Every class"
          value={query.class}
          options={classes}
          onChoose={(cls) => change({ class: cls })}
        />
      )}
      {hasGroups && (
        <Choice
          label="Group"
          any="Every group"
          value={query.group}
          options={labels}
          onChoose={(group) => change({ group, lost: undefined, won: undefined })}
        />
      )}
      {hasGroups && query.group && <Against change={change} />}
      <Choice
        label="What happened"
        any="Whatever happened"
        value={query.tag}
        options={tags}
        onChoose={(tag) => change({ tag })}
      />
      {hasGroups && (
        <label>
          <input
            type="checkbox"
            checked={Boolean(query.differ)}
            onChange={({ currentTarget }) => change({ differ: currentTarget.checked ? '1' : undefined })}
          />
          Only where groups differ
        </label>
      )}
      {Object.keys(filtersIn(query)).length > 0 && <a href={link(tab)}>Clear</a>}
    </div>
  );
}
