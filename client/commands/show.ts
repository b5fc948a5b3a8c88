import type { Command } from 'commander';
import { isEqual } from 'es-toolkit';
import { InputError, suggest } from '../../lib/base/input-error.js';
import { abridge } from '../../lib/base/wording.js';
import { cellPrefixOf } from '../../lib/domain/cell-id.js';
import type { Item } from '../../lib/domain/item.js';
import { groupCells } from '../../lib/results/analysis/cells.js';
import { cellText, itemText } from '../../lib/results/report/cell-text.js';
import {
  readCell,
  viewOf,
  type CellPassage,
  type CellRecord,
  type CellView,
} from '../../lib/results/report/cell-view.js';
import { changesIn } from '../../lib/runtime/sandbox/patch-changes.js';
import { patchText } from '../../lib/sources/tasks/patch-text.js';
import type { RunStore } from '../../lib/storage/runs/run-store.js';
import { byPrefix, findRun } from '../../lib/storage/runs/runs.js';
import { projectOf, withExample, withJson, withRun } from '../arguments.js';
import { terminalOptions } from '../report-output.js';
import { print, printJson } from '../terminal.js';

interface Options {
  run?: string;
  item?: string;
  json?: boolean;
  full?: boolean;
}

const LONGEST_TEXT = 160_000;

const flat = ({ row, ...attempt }: CellRecord) => ({ ...row, ...attempt });

/** A cell for the terminal, where each huge text loses its middle unless the user asked for all of it. */
function shownView(record: CellRecord, item: Item | undefined, full = false): CellView {
  if (full) return viewOf(record, item);

  const patch =
    record.patch && record.patch.length > LONGEST_TEXT
      ? patchText(changesIn(Buffer.from(record.patch))).text
      : record.patch;
  const view = viewOf({ ...record, patch }, item);
  const cut = ({ title, text }: CellPassage) => ({
    title: abridge(title, LONGEST_TEXT),
    text: abridge(text, 2 * LONGEST_TEXT),
  });
  const shown = { ...view, passages: view.passages.map(cut), steps: view.steps.map(cut) };

  const isWhole = patch === record.patch && isEqual(shown, view);
  return isWhole ? view : { ...shown, facts: [...view.facts, ['Shortened', 'add --full to see everything']] };
}

async function showCell(run: RunStore, prefix: string, { json, full }: Options): Promise<void> {
  const [plan, rows] = await Promise.all([run.plan(), run.rows.all()]);
  const cells = rows.map((row) => row.cell);
  const hint = cells[0] ? `Run ${run.id} has cells such as ${cells[0]}.` : `Run ${run.id} has none yet.`;
  const cell = byPrefix(cellPrefixOf(prefix), cells, 'finished cell', hint);

  for (const row of rows.filter((candidate) => candidate.cell === cell)) {
    const record = await readCell(run, row);
    const item = plan.items.find(({ id }) => id === row.id);

    if (json) printJson({ ...flat(record), prompt: item?.prompt ?? null });
    else print(cellText(shownView(record, item, full), item, terminalOptions()));
  }
}

async function showItem(run: RunStore, id: string, { json, full }: Options): Promise<void> {
  const plan = await run.plan();
  const item = plan.items.find((candidate) => candidate.id === id);
  if (!item) {
    throw new InputError(
      `Run ${run.id} has no item "${id}". ${suggest(
        id,
        plan.items.map((known) => known.id),
        'items',
      )}`,
    );
  }

  const groups = await Promise.all(
    groupCells(plan, await run.rows.all()).map(async ({ name, byItem }) => {
      return { name, records: await Promise.all((byItem.get(id) ?? []).map((row) => readCell(run, row))) };
    }),
  );

  if (json) {
    const cells = groups.flatMap(({ records }) => records.map(flat));
    printJson({ schema_version: 1, id, cls: item.cls, prompt: item.prompt, cells });
    return;
  }

  print(
    itemText(
      item,
      groups.map(({ name, records }) => ({
        name,
        views: records.map((record) => shownView(record, item, full)),
      })),
      terminalOptions(),
    ),
  );
}

export function define(command: Command): void {
  withJson(withRun(command))
    .argument('[cell]', 'a cell id or a unique prefix')
    .option('--item <id>', "one item's answers side by side, in place of a cell")
    .option('--full', 'print a huge patch, answer or step whole');
  withExample(command, 'assay show first L1~grep', 'assay show --item L1');

  command.action(async () => {
    const options = command.opts<Options>();
    const project = await projectOf(command);
    const names = [...command.args];
    const cell = options.item === undefined ? names.pop() : undefined;
    const isRun =
      names.length === 0 && !options.run && (await project.store.list('runs')).includes(cell ?? '');
    const run = () => findRun(project, options.run ?? names[0]);

    if (options.item !== undefined && names.length < 2) return showItem(await run(), options.item, options);
    if (cell !== undefined && !isRun) return showCell(await run(), cell, options);
    throw new InputError(
      'Name either a cell or an item: "assay show RUN CELL" or "assay show RUN --item ID".',
    );
  });
}
