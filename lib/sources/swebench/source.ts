import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { RunOptions } from '../../domain/run-options.js';
import type { Project } from '../../storage/project/project.js';
import { locate } from '../selection.js';
import type { Source } from '../source.js';
import { swebenchGrader } from './grader.js';

const LOOKED_AT_BYTES = 1024 * 1024;

/** The start of a file. Its NUL bytes are dropped, so that ASCII reads the same in UTF-8 and UTF-16. */
function startOf(path: string): string {
  const buffer = Buffer.alloc(LOOKED_AT_BYTES);
  const file = openSync(path, 'r');

  try {
    return buffer.toString('latin1', 0, readSync(file, buffer)).replaceAll('\0', '');
  } finally {
    closeSync(file);
  }
}

function namesRows(project: Project, { set = '' }: RunOptions): boolean {
  // No other source reads Parquet, so such a name is taken for rows even when the file is missing.
  if (set.endsWith('.parquet')) return true;

  const path = locate(project, set);
  if (!/\.jsonl?$/.test(set) || !statSync(path, { throwIfNoEntry: false })?.isFile()) return false;

  const text = startOf(path);
  return /[{,]\s*"(instance_id|base_commit|FAIL_TO_PASS)"\s*:/.test(text) && !/"questions"\s*:/.test(text);
}

export const swebenchSource: Source = {
  traits: { gatesOnVerdictsOnly: true },
  graders: { swebench: swebenchGrader },
  detect: (options, project) => namesRows(project, options),
  load: async (project, options, onNote) =>
    (await import('./load.js')).loadRows(project, locate(project, options.set ?? ''), options, onNote),
  prove: async (...request) => (await import('./prove.js')).proveRows(...request),
};
