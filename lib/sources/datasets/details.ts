import { datasetDetailsSchema, type DatasetDetails } from '../../domain/dataset-details.js';
import type { SourceInfo } from '../../domain/item.js';

/** Null for any other kind of source. */
export function datasetDetailsOf(source: SourceInfo): DatasetDetails | null {
  return source.kind === 'dataset' ? datasetDetailsSchema.parse(source.details) : null;
}

/** The size of a subject that is a dataset's corpus, and null for any other. */
export function corpusBytes(source: SourceInfo, subject: string): number | null {
  return datasetDetailsOf(source)?.corpora.find(({ id }) => id === subject)?.bytes ?? null;
}
