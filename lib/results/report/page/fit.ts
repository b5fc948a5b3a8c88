/** Keeps an HTML report to a size that a browser opens at once. Nothing is cut while there is room. */
import { sum } from 'es-toolkit';
import pLimit from 'p-limit';
import { fairShare } from '../../../base/lists.js';
import { abridge } from '../../../base/wording.js';
import type { CellPage } from './data.js';

/** The characters of answers, patches and transcripts that one file may hold. */
const CELLS_ROOM = 16_000_000;
/** What a step takes beside its texts, and the least of a text that is worth showing. */
const STEP_SIZE = 60;
const SHORTEST_TEXT = 80;
const READS_AT_ONCE = 32;
/** Cells are read a second time only for this much more room. */
const WORTH_REREADING = 1.25;

function mapTexts(page: CellPage, change: (text: string) => string): CellPage {
  return {
    ...page,
    facts: page.facts.map(([name, value]) => [name, change(value)]),
    answer: change(page.answer),
    files: page.files?.map((file) => ({ ...file, diff: change(file.diff) })) ?? null,
    tests: page.tests && {
      ...page.tests,
      missing: page.tests.missing.map(({ name, detail }) => ({ name, detail: detail && change(detail) })),
    },
    checkOutput: change(page.checkOutput),
    verdicts: change(page.verdicts),
    steps: page.steps.map((step) => ({ ...step, input: change(step.input), output: change(step.output) })),
  };
}

function lengthsIn(page: CellPage): number[] {
  const lengths: number[] = [];
  mapTexts(page, (text) => {
    lengths.push(text.length);
    return text;
  });
  return lengths;
}

const sizeOf = (page: CellPage) => sum(lengthsIn(page)) + STEP_SIZE * page.steps.length;

function fitted(page: CellPage, room: number): CellPage {
  if (sizeOf(page) <= room) return page;

  const most = Math.max(1, Math.floor(room / (STEP_SIZE + 2 * SHORTEST_TEXT)));
  const rest = page.steps.length - most;
  const ending = { tool: null, input: '', output: `[… ${rest} more steps]`, status: 'ok' as const };
  const shorter = rest > 0 ? { ...page, steps: [...page.steps.slice(0, most), ending] } : page;

  const length = fairShare(lengthsIn(shorter), room - STEP_SIZE * shorter.steps.length);
  // A slice of a string would keep the whole in memory, so the page is copied.
  return structuredClone({
    ...mapTexts(shorter, (text) => abridge(text, Math.max(SHORTEST_TEXT, length))),
    isCut: true,
  });
}

/** Reads every cell, and never holds more of them whole than fit. */
export async function readFitted(readers: (() => Promise<CellPage>)[]): Promise<CellPage[]> {
  const inTurn = pLimit(READS_AT_ONCE);
  const even = CELLS_ROOM / readers.length;

  const first = await Promise.all(
    readers.map((read) =>
      inTurn(async () => {
        const page = await read();
        return { read, size: sizeOf(page), page: fitted(page, even) };
      }),
    ),
  );
  const share = fairShare(
    first.map(({ size }) => size),
    CELLS_ROOM,
  );
  const isWorthIt = (size: number) => size > even && (size <= share || share > WORTH_REREADING * even);

  return Promise.all(
    first.map(({ read, size, page }) =>
      inTurn(async () => (isWorthIt(size) ? fitted(await read(), share) : page)),
    ),
  );
}

/** Cuts the longest of `texts` so that all fit in `room`, and gives the function that does it. */
export function fitterFor(texts: string[], room: number): (text: string) => string {
  const lengths = texts.map((text) => text.length);
  const length = Math.max(SHORTEST_TEXT, fairShare(lengths, room));
  return (text) => abridge(text, length);
}
