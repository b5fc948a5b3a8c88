import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { countOf } from '../../lib/base/json.js';
import { parameters, requiredText, type Parameter, type Tool } from './tool.js';
import type { Confine } from './workspace.js';

const DEFAULT_LINES = 2000;
const file_path: Parameter = { type: 'string', description: 'The file, from the workspace.' };

export function readTool(confine: Confine): Tool {
  return {
    name: 'Read',
    description: 'Reads a text file, with line numbers.',
    parameters: parameters(
      { file_path },
      {
        offset: { type: 'integer', description: 'The first line to read, from 1.' },
        limit: { type: 'integer', description: `How many lines. ${DEFAULT_LINES} by default.` },
      },
    ),
    run(input) {
      const text = readFileSync(confine(requiredText(input, 'file_path')), 'utf8');
      if (text.includes('\0')) throw new Error('This is not a text file.');

      const lines = text.replace(/\n$/, '').split('\n');
      const first = countOf(input.offset) || 1;
      const last = first - 1 + (countOf(input.limit) || DEFAULT_LINES);
      if (first > lines.length) throw new Error(`The file has only ${lines.length} lines.`);

      const shown = lines.slice(first - 1, last).map((line, index) => `${first + index}\t${line}`);
      if (last < lines.length) shown.push(`[${lines.length - last} more lines.]`);
      return shown.join('\n');
    },
  };
}

export function writeTool(confine: Confine): Tool {
  return {
    name: 'Write',
    description: 'Creates or replaces a file.',
    parameters: parameters({ file_path, content: { type: 'string', description: 'The whole new text.' } }),
    run(input) {
      const path = confine(requiredText(input, 'file_path'));
      const content = requiredText(input, 'content');

      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return 'Written.';
    },
  };
}

/** The text's UTF-8 bytes, one character each. Editing as bytes leaves the rest of a file intact in any encoding. */
function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function editTool(confine: Confine): Tool {
  return {
    name: 'Edit',
    description: 'Replaces exact text in a file.',
    parameters: parameters(
      {
        file_path,
        old_string: { type: 'string', description: 'The text to replace. It must occur once.' },
        new_string: { type: 'string', description: 'The text to put in its place.' },
      },
      { replace_all: { type: 'boolean', description: 'Replace every occurrence.' } },
    ),
    run(input) {
      const path = confine(requiredText(input, 'file_path'));
      const oldText = requiredText(input, 'old_string');
      const pieces = readFileSync(path, 'latin1').split(asBytes(oldText));
      const count = pieces.length - 1;

      if (oldText === '' || count === 0) throw new Error('"old_string" is not in the file.');
      if (count > 1 && input.replace_all !== true) {
        throw new Error(`"old_string" occurs ${count} times. Give more of it, or set "replace_all".`);
      }

      writeFileSync(path, pieces.join(asBytes(requiredText(input, 'new_string'))), 'latin1');
      return 'Edited.';
    },
  };
}
