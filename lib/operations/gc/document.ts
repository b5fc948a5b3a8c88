import { sum } from 'es-toolkit';
import { groupBy, known } from '../../base/lists.js';
import { byteSize, counted } from '../../base/wording.js';
import { documentOf, tableOf, type ReportDocument } from '../../results/report/document.js';
import type { Collection, Freed, GcOptions } from './gc.js';

const DESCRIPTIONS: Record<Freed['kind'], (items: Freed[]) => string> = {
  run: ([run]) => `Run ${run?.name ?? ''}`,
  tree: ({ length }) => `${counted(length, 'tree')} (snapshots and indexes) that no run uses`,
  dataset: () => 'Dataset files that no run uses',
  leftover: ({ length }) => counted(length, 'abandoned temporary file'),
  image: ({ length }) => `${counted(length, 'container image')} kept for checks that gave no result`,
};

function diskOf(items: Freed[]): string | null {
  const sizes = known(items.map(({ bytes }) => bytes));
  return sizes.length > 0 ? byteSize(sum(sizes)) : null;
}

export function collectionDocument(collection: Collection, { runsOlderThan }: GcOptions): ReportDocument {
  const { dry_run: isDry, freed_bytes: bytes, freed, kept } = collection;
  const groups = [...groupBy(freed, ({ kind, name }) => (kind === 'run' ? `run ${name}` : kind)).values()];
  const table = tableOf(groups, [
    { title: 'What', isWords: true, value: (items) => DESCRIPTIONS[items[0]?.kind ?? 'tree'](items) },
    { title: 'Disk', value: diskOf },
  ]);

  const summary = isDry
    ? `This would free ${byteSize(bytes)}. Nothing was removed.`
    : `Freed ${byteSize(bytes)}.`;
  const lead = [
    freed.length === 0 ? 'There is nothing to free.' : summary,
    ...(runsOlderThan === undefined
      ? ['Runs and what they need are kept. --runs-older-than DAYS deletes old ones.']
      : []),
  ];
  return documentOf(lead, [
    { title: isDry ? 'To remove' : 'Removed', table },
    { title: 'Kept', list: kept.map(({ name, reason }) => `${name}: ${reason}`) },
  ]);
}
