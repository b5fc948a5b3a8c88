import { join, resolve } from 'node:path';
import { canonicalJson, sha256 } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import { groupBy } from '../../base/lists.js';
import { isWithin } from '../../base/paths.js';
import { displayPath } from '../../base/text-file.js';
import type { DatasetDetails, Mode } from '../../domain/dataset-details.js';
import type { Item, LoadedItems } from '../../domain/item.js';
import { markInUse } from '../../storage/runs/in-use.js';
import { ensureStateDir } from '../../storage/runs/state-dir.js';
import { describeCorpus, writeCorpus } from './corpus.js';
import type { Dataset, DatasetQuestion } from './dataset.js';
import { localFiles } from './files/data-files.js';
import { upstreamFiles } from './files/upstream.js';
import { selectLite } from './selection.js';

export interface DatasetOptions {
  mode: Mode;
  /** A folder in the upstream layout. Without one, the pinned revision is downloaded. */
  data?: string;
  stateDir: string;
  env: NodeJS.ProcessEnv;
  progress: (message: string) => void;
}

function checkIds(questions: readonly DatasetQuestion[], folder: string): void {
  const place = { file: displayPath(folder) };
  if (questions.length === 0) throw new InputError('the files here hold no question.', place);

  for (const [id, holders] of groupBy(questions, (question) => question.id)) {
    if (holders.length > 1) throw new InputError(`two questions have the id "${id}". Remove one.`, place);
  }
}

function caveatsOf({ mode, upstream, n_questions: count }: DatasetDetails): string[] {
  const smokeTest = `Lite is a smoke test: ${count} questions show that the set-up runs, not how good it is.`;
  const ownFiles = 'The questions come from --data, so they may differ from the pinned revision.';

  return [
    ...(mode === 'lite' ? [smokeTest] : []),
    ...(upstream ? [] : [ownFiles]),
    'Dataset scores track one system over time. They do not rank systems.',
  ];
}

function itemOf({ id, cls, prompt, corpus, key, evidence }: DatasetQuestion, grader: string): Item {
  return { id, cls, prompt, subject: corpus, produces: 'answer', grader, key, evidence };
}

/** Reads and checks a dataset, and writes each corpus of the selection as a folder of plain text. */
export async function loadDataset(dataset: Dataset, options: DatasetOptions): Promise<LoadedItems> {
  const { mode, data, stateDir, env, progress } = options;
  const home = join(stateDir, 'datasets');
  const isLocal = data !== undefined;
  const files = isLocal
    ? await localFiles(resolve(data), dataset.name)
    : upstreamFiles(dataset.upstream, join(home, 'downloads'), { env, progress });

  await ensureStateDir(stateDir);
  await markInUse(stateDir, 'datasets');
  const contents = await dataset.read({ files, cacheDir: join(home, 'derived'), progress });
  checkIds(contents.questions, files.folder);

  const full = isLocal ? contents.questions : dataset.selectFull(contents.questions);
  const questions = mode === 'lite' ? selectLite(full) : full;
  const items = questions.map((question) => itemOf(question, dataset.name));

  const subjects: LoadedItems['subjects'] = {};
  const corpora: DatasetDetails['corpora'] = [];
  for (const [id, asked] of groupBy(questions, (question) => question.corpus)) {
    const corpus = await contents.corpus(id, asked);
    const described = describeCorpus(id, corpus);
    const folder = join(home, 'corpora', described.sha256);

    await writeCorpus(folder, corpus);
    subjects[id] = { kind: 'folder', folder };
    corpora.push(described);
  }

  const details: DatasetDetails = {
    mode,
    upstream: isLocal ? null : dataset.upstream.map(({ host, repo, revision }) => ({ host, repo, revision })),
    manifest_sha256: sha256(canonicalJson({ name: dataset.name, mode, corpora, items })),
    n_questions: questions.length,
    corpora,
    restricted: questions.some((question) => question.restricted),
  };
  return {
    source: { kind: 'dataset', name: dataset.name, caveats: caveatsOf(details), details },
    items,
    subjects,
    leakProbes: [],
    isForeign: true,
    // If the data folder contains the repository, hide only the entries that were read. Hiding all of it would
    // also hide the code of the system under test.
    keyPaths: isWithin(stateDir, files.folder) ? [...files.used] : [files.folder],
    retrievalRefusal: dataset.retrievalRefusal,
    defaults: { arms: ['bm25'], reps: 1 },
  };
}
