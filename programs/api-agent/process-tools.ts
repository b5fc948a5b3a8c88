import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { findProgram } from '../../lib/base/find-program.js';
import { countOf, textOf, type JsonObject } from '../../lib/base/json.js';
import { shellExitCode } from '../../lib/base/processes.js';
import { parameters, requiredText, type Parameter, type Tool } from './tool.js';
import type { Confine } from './workspace.js';

const MOST_RESULTS = 250;
const MAX_OUTPUT_BYTES = 1024 * 1024;
const DEFAULT_TIMEOUT_MS = 120_000;
const RIPGREP_ERROR = 2;

const path: Parameter = {
  type: 'string',
  description: 'The folder or file to search. The workspace by default.',
};

/** Runs ripgrep. Results are sorted by path, so that a search gives the same output in every repetition. */
function ripgrep(args: string[], input: JsonObject, confine: Confine): string {
  const place = relative('.', confine(textOf(input.path) || '.')) || '.';
  const common = ['--no-config', '--hidden', '--sort=path', '--glob=!.git'];
  const { stdout, stderr, status, signal, error } = spawnSync('rg', [...args, ...common, '--', place], {
    encoding: 'utf8',
    maxBuffer: MAX_OUTPUT_BYTES,
  });

  if (signal && !error) throw new Error(`Exit code ${shellExitCode(status, signal)}`);
  if (!stdout && (error ?? status === RIPGREP_ERROR)) throw error ?? new Error(stderr);
  if (!stdout) return 'No matches.';

  const lines = stdout.trimEnd().split('\n');
  const shown = lines.slice(0, MOST_RESULTS).map((line) => line.replace(/^\.\//, ''));
  if (lines.length > MOST_RESULTS) shown.push('[There are more. Narrow the search.]');
  return shown.join('\n');
}

export function globTool(confine: Confine): Tool {
  return {
    name: 'Glob',
    description: 'Lists the files whose paths match a glob.',
    parameters: parameters({ pattern: { type: 'string', description: 'Such as src/**/*.ts.' } }, { path }),
    run: (input) => ripgrep(['--files', `--glob=${requiredText(input, 'pattern')}`], input, confine),
  };
}

export function grepTool(confine: Confine): Tool {
  return {
    name: 'Grep',
    description: 'Searches the contents of files, and gives each matching line as path:line:text.',
    parameters: parameters(
      { pattern: { type: 'string', description: 'A regular expression, as ripgrep reads it.' } },
      {
        path,
        glob: { type: 'string', description: 'Search only files that match this glob.' },
        ignore_case: { type: 'boolean', description: 'Match either case.' },
      },
    ),
    run(input) {
      const args = [
        `--regexp=${requiredText(input, 'pattern')}`,
        ...['--with-filename', '--line-number', '--max-columns=300', '--max-columns-preview'],
        ...(input.ignore_case === true ? ['--ignore-case'] : []),
        ...(textOf(input.glob) ? [`--glob=${textOf(input.glob)}`] : []),
      ];
      return ripgrep(args, input, confine);
    },
  };
}

/** Output goes to a file: a pipe would stay open for as long as any background job that the command starts. */
function runShell(command: string, timeout: number): string {
  const file = openSync(join(mkdtempSync(join(tmpdir(), 'shell-')), 'output'), 'w+');
  const { status, signal, error } = spawnSync(findProgram('bash') ?? 'sh', ['-c', command], {
    stdio: ['ignore', file, file],
    timeout,
    killSignal: 'SIGKILL',
  });

  const buffer = Buffer.alloc(MAX_OUTPUT_BYTES);
  const output = buffer.toString('utf8', 0, readSync(file, buffer, { position: 0 }));
  closeSync(file);

  if (status === 0) return output || 'It printed nothing.';
  throw new Error(`${error?.message ?? `Exit code ${shellExitCode(status, signal)}`}\n${output}`);
}

export function bashTool(): Tool {
  return {
    name: 'Bash',
    description: 'Runs a command in a new shell, in the workspace.',
    parameters: parameters(
      { command: { type: 'string', description: 'The command line.' } },
      { timeout: { type: 'integer', description: `In milliseconds. ${DEFAULT_TIMEOUT_MS} by default.` } },
    ),
    run: (input) => runShell(requiredText(input, 'command'), countOf(input.timeout) || DEFAULT_TIMEOUT_MS),
  };
}
