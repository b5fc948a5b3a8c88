import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { InputError } from '../../base/input-error.js';
import type { LeakProbe } from '../../domain/item.js';
import { LINK_MODE, type SubjectFile } from '../../runtime/sandbox/subject-files.js';
import { scanForLeaks } from '../../sources/questions/leak-scan.js';
import type { Storage } from '../../storage/runs/run-store.js';
import { treeFolder } from '../../storage/runs/trees.js';

const MOST_SHOWN = 20;
const LARGEST_SCANNED_BYTES = 256 * 1024 * 1024;
const FILES_BETWEEN_YIELDS = 200;

/** A file's text; empty for one that is binary, absent or huge. */
export function textOf(file: string): string {
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? Infinity) > LARGEST_SCANNED_BYTES) return '';

  const bytes = readFileSync(file);
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes.toString('utf16le');
  return bytes.subarray(0, 8000).includes(0) ? '' : bytes.toString('utf8');
}

/** Scans everything that any arm can see, reading each distinct file once. */
export class LeakCheck {
  private readonly files = new Map<string, { snapshot: string; path: string }>();
  private readonly preambles: { path: string; text: string }[] = [];

  constructor(
    private readonly storage: Storage,
    private readonly probes: LeakProbe[],
  ) {}

  add(arm: string, snapshot: string | null, files: SubjectFile[], preamble: string): void {
    if (preamble)
      this.preambles.push({ path: `the text before the prompts of arm "${arm}"`, text: preamble });
    if (snapshot === null) return;

    for (const { path, hash, mode } of files) {
      if (mode !== LINK_MODE) this.files.set(`${hash} ${path}`, { snapshot, path });
    }
  }

  /** Throws on a leak, and otherwise gives the warnings. */
  async run(): Promise<string[]> {
    if (this.probes.length === 0) return [];

    const { leaks, warnings } = await scanForLeaks(this.probes, this.texts());
    if (leaks.length === 0) return warnings;

    const lines = leaks
      .slice(0, MOST_SHOWN)
      .map(({ path, line, item, reason }) => `${path}:${line}  gives away question "${item}": ${reason}`);
    if (leaks.length > MOST_SHOWN) lines.push(`… and ${leaks.length - MOST_SHOWN} more.`);
    throw new InputError([...lines, 'Add the file to "sandbox.exclude", or reword the question.'].join('\n'));
  }

  private async *texts(): AsyncGenerator<{ path: string; text: string }> {
    let read = 0;

    for (const { snapshot, path } of this.files.values()) {
      if (++read % FILES_BETWEEN_YIELDS === 0) await yieldToEventLoop();
      yield { path, text: textOf(join(await treeFolder(this.storage, snapshot), path)) };
    }
    yield* this.preambles;
  }
}
