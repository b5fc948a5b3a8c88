import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../lib/base/hash.js';
import type { Script, ScriptedProvider } from './provider.js';
import { sampleFiles, scriptedModel, widgetOf } from './samples.js';
import { sourcePages } from './source-text.js';

/** With its call and its JSON, a page adds about 5.9 KB to a request, so that 75 calls end above 400 KB. */
const PAGE_CHARACTERS = 4900;

/** Cells of the `api` agent, each of which reads a new page of source code at every call but its last. */
export class LongConversations {
  /** The size of each cell's last request, by its question. */
  readonly sizes = new Map<number, number>();
  lastReplyAt = 0;

  constructor(
    readonly cells: number,
    readonly calls: number,
  ) {}

  get bytes(): number {
    return [...this.sizes.values()].reduce((sum, size) => sum + size, 0);
  }

  readonly script: Script = (request) => {
    const turn = request.messages.filter(({ role }) => role === 'tool').length;
    const cell = widgetOf({ messages: request.messages[0] });
    this.sizes.set(cell, Number(request.headers['content-length']));
    this.lastReplyAt = Date.now();
    // The provider keeps every request, and these would fill the memory.
    Object.assign(request, { messages: [], body: {} });

    const usage = { input: 1000, output: 50 };
    const read = { name: 'Read', input: { file_path: `pages/${cell}/${turn}.txt` } };
    return turn < this.calls - 1 ? { toolCalls: [read], usage } : { text: 'src/answer.txt', usage };
  };

  files(provider: ScriptedProvider, config: object = {}) {
    const reads = this.calls - 1;
    const pathOf = (index: number) => `pages/${Math.floor(index / reads) + 1}/${index % reads}.txt`;
    const pages = sourcePages(this.cells * reads, PAGE_CHARACTERS);

    return {
      ...Object.fromEntries(pages.map((page, index) => [pathOf(index), page])),
      ...sampleFiles(this.cells, {
        defaults: { agents: ['api'], models: ['scripted'], reps: 1 },
        arms: { grep: {} },
        ...scriptedModel(provider),
        ...config,
      }),
    };
  }
}

function pathsUnder(folder: string): string[] {
  return [
    folder,
    ...readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  ];
}

/** What a run's folder takes of the disk, in whole blocks: its trace, and all the rest. */
export function diskOf(folder: string): { trace: number; store: number } {
  const disk = { trace: 0, store: 0 };

  for (const path of pathsUnder(folder)) {
    disk[path.endsWith('trace.jsonl.gz') ? 'trace' : 'store'] += lstatSync(path).blocks * 512;
  }
  return disk;
}

/** The inode, time of change and content of everything under a folder. */
export function fingerprintsUnder(folder: string): string[] {
  return pathsUnder(folder).map((path) => {
    const found = lstatSync(path);
    return [path, found.ino, found.mtimeMs, found.isFile() ? sha256(readFileSync(path)) : ''].join(' ');
  });
}
