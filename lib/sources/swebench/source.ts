import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { RunOptions } from '../../domain/run-options.js';
import type { Project } from '../../storage/project/project.js';
import { locate } from '../selection.js';
import type { Source } from '../source.js';
import { swebenchGrader } from './grader.js';

const LOOKED_AT_BYTES = 1024 * 1024;

function holdsRows(project: Project, { set = '' }: RunOptions): boolean {
  const path = locate(project, set);
  if (!/\.(jsonl?|parquet)$/.test(set) || !statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  if (set.endsWith('.parquet')) return true;

  const [file, start] = [openSync(path, 'r'), Buffer.alloc(LOOKED_AT_BYTES)];
  const text = start.toString('latin1', 0, readSync(file, start)).replaceAll('\0', '');
  closeSync(file);
  return /[{,]\s*"(instance_id|base_commit|FAIL_TO_PASS)"\s*:/.test(text) && !/"questions"\s*:/.test(text);
}

export const swebenchSource: Source = {
  traits: { gatesOnVerdictsOnly: true },
  graders: { swebench: swebenchGrader },
  detect: (options, project) => holdsRows(project, options),
  load: async (project, options, onNote) =>
    (await import('./load.js')).loadRows(project, locate(project, options.set ?? ''), options, onNote),
  prove: async (...request) => (await import('./prove.js')).proveRows(...request),
};
