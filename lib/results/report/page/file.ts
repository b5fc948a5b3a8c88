/** A report as one file that needs no network. */
import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { Plan } from '../../../domain/plan.js';
import type { Row } from '../../../domain/row.js';
import type { RunStore } from '../../../storage/runs/run-store.js';
import { App } from '../browser/app.js';
import { cellPath, itemPath } from '../browser/paths.js';
import { expectationsOf, readCell } from '../cell-view.js';
import { Markup, tag } from '../markup.js';
import { printable } from '../printable.js';
import { cellPage } from './cell-page.js';
import type { ItemPage, ResultsPage } from './data.js';
import { fitterFor, readFitted } from './fit.js';
import { renderShell, serialise } from './shell.js';

/** The characters of prompts, and of keys, that one file may hold. */
const ITEMS_ROOM = 4_000_000;

export interface Contents {
  run: RunStore;
  plan: Plan;
  rows: Row[];
}

/** `<` is escaped so that no string in the data can close the element. */
function dataBlock(path: string, json: string): Markup {
  return tag('script', { type: 'application/json', id: path }, new Markup(json.replaceAll('<', '\\u003c')));
}

function itemBlocks({ plan }: Contents): Markup[] {
  const keys = plan.items.map((item) => ({ id: item.id, expected: expectationsOf(item) }));
  const fit = fitterFor(
    keys.flatMap(({ expected }) => expected.map(({ text }) => text)),
    ITEMS_ROOM,
  );

  return keys.map(({ id, expected }) => {
    const page: ItemPage = { expected: expected.map((each) => ({ ...each, text: fit(each.text) })) };
    return dataBlock(itemPath(plan.id, printable(id)), serialise(page));
  });
}

async function cellBlocks(contents: Contents[]): Promise<Markup[]> {
  const cells = contents.flatMap(({ run, plan, rows }) => {
    const items = new Map(plan.items.map((item) => [item.id, item]));
    return rows.map((row) => ({
      path: cellPath(run.id, row.cell),
      read: async () => cellPage(await readCell(run, row), items.get(row.id)),
    }));
  });

  const pages = await readFitted(cells.map(({ read }) => read));
  return cells.map(({ path }, index) => dataBlock(path, serialise(pages[index])));
}

/** `home` is the path of `page`. */
export async function renderFile(home: string, page: ResultsPage, contents: Contents[]): Promise<string> {
  const fit = fitterFor(
    page.items.map(({ prompt }) => prompt),
    ITEMS_ROOM,
  );
  const json = serialise({
    ...page,
    items: page.items.map((item) => ({ ...item, prompt: fit(item.prompt) })),
  });

  const source = {
    home,
    embedded: (path: string): unknown => (path === home ? JSON.parse(json) : undefined),
  };
  const content = new Markup(renderToString(h(App, { source, address: '' })));
  const data = [dataBlock(home, json), contents.map(itemBlocks), await cellBlocks(contents)];
  return renderShell({ title: `${page.title} · Assay`, file: { home, content, data } });
}
