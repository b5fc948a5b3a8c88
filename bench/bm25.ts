import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { programPath } from '../lib/base/package-paths.js';
import { DATASET_CHUNKING } from '../lib/runtime/bm25/chunking.js';
import { Bm25Index } from '../lib/runtime/bm25/search.js';
import { single, type Figure } from './figure.js';

const MEGABYTES = 80;
const FILE_BYTES = 100_000;
const VOCABULARY = 500_000;
const REPORT_MEMORY = "process.on('exit', () => console.error(process.resourceUsage().maxRSS))";

/** Seeded text whose words follow Zipf's law, as those of prose do. */
async function writeCorpus(folder: string): Promise<void> {
  let state = 1;
  const nextWord = () => {
    state = (state * 48_271) % 2_147_483_647;
    return `w${Math.floor(VOCABULARY ** (state / 2_147_483_647)).toString(26)}`;
  };

  await mkdir(folder);
  for (let file = 0; file < (MEGABYTES * 1e6) / FILE_BYTES; file++) {
    let text = '';
    while (text.length < FILE_BYTES) text += `${Array.from({ length: 12 }, nextWord).join(' ')}\n`;
    await writeFile(join(folder, `${file}.txt`), text);
  }
}

/** Indexes generated text with the built program, in the datasets' chunking. */
export async function measureBm25(): Promise<Figure[]> {
  const folder = await mkdtemp(join(tmpdir(), 'assay-bench-'));
  const env = {
    ASSAY_SUBJECT_DIR: join(folder, 'subject'),
    ASSAY_INDEX_DIR: join(folder, 'index'),
    ASSAY_CHUNKING: JSON.stringify(DATASET_CHUNKING),
  };

  try {
    await writeCorpus(env.ASSAY_SUBJECT_DIR);
    const preload = `--import=data:text/javascript,${REPORT_MEMORY}`;
    const build = await execa(process.execPath, [preload, programPath('bm25'), 'build'], { env });

    // An index that cannot be searched must not count as built.
    new Bm25Index(env.ASSAY_INDEX_DIR).search('w1 w2 w3 wa w10 w2f w3c1', 64);

    return [
      single(`Indexing ${MEGABYTES} MB with bm25`, build.durationMs / 1000, ' s', { target: { atMost: 60 } }),
      single('Its peak memory', Number(build.stderr) / 1024, ' MB', { target: { atMost: 1500 } }),
    ];
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
