import { extname, resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { InputError, listOf } from '../lib/base/input-error.js';
import { writeGenerated } from '../lib/results/report/generated-files.js';
import type { TextOptions } from '../lib/results/report/terminal-layout.js';
import { decimal, withJson } from './arguments.js';
import { EXIT, note, print } from './terminal.js';

export interface OutputOptions<Format extends string> {
  format?: Format;
  json?: boolean;
  out?: string;
  force?: boolean;
}

const FORMAT_OF_EXTENSION: Record<string, string> = {
  '.md': 'md',
  '.json': 'json',
  '.html': 'html',
  '.xml': 'junit',
};

/** How text should be laid out for standard output. */
export function terminalOptions(): TextOptions {
  const { stdout } = process;
  return stdout.isTTY ? { width: stdout.columns || undefined, color: stdout.hasColors() } : {};
}

export function withOutput(command: Command, formats: readonly string[]): Command {
  return withJson(command)
    .addOption(
      new Option('--format <format>', 'the format (default: by the name of --out, or text)').choices(formats),
    )
    .option('--out <path>', 'write it there, not to standard output')
    .option('--force', 'replace a file that is not a report as Assay left it');
}

export function formatOf<Format extends string>(
  options: OutputOptions<Format>,
  formats: readonly Format[],
): Format | 'text' {
  const { format, json, out = '' } = options;
  if (json && format !== undefined && format !== 'json') {
    throw new InputError(`--json and --format ${format} ask for different things. Give one of them.`);
  }

  const wanted = format ?? (json ? 'json' : FORMAT_OF_EXTENSION[extname(out)]);
  if (wanted === undefined && !['', '.txt'].includes(extname(out)))
    note(`${out} gets plain text. For another format, give --format with one of ${listOf(formats)}.`);
  return formats.find((name) => name === wanted) ?? 'text';
}

export async function deliver(
  text: string,
  stateDir: string,
  { out, force }: OutputOptions<string>,
): Promise<void> {
  if (out === undefined) {
    print(text);
    return;
  }

  await writeGenerated(stateDir, new Map([[resolve(out), text]]), force);
  note(`Wrote ${out}`);
}

const score = decimal('Give a score from 0 to 1, such as 0.8.');
const ratio = decimal('Give a ratio, such as 1.2 for 20% more.');

export function withGates(command: Command): Command {
  return command
    .addOption(
      new Option('--fail-on <verdict>', 'exit 3 on this verdict; undecided covers worse too').choices([
        'worse',
        'undecided',
      ]),
    )
    .option('--min-score <score>', 'exit 3 when a group scores less', score)
    .option('--max-loss <score>', 'exit 3 unless the score is shown to fall by at most this', score)
    .option(
      '--max-cost-ratio <times>',
      'exit 3 when cost is shown to rise by more than this many times',
      ratio,
    );
}

/** Says why gates tripped, if any did, and sets the exit code. */
export function announceGates(tripped: string[]): void {
  for (const reason of tripped) note(`Gate tripped, ${reason}`);
  if (tripped.length > 0) process.exitCode = EXIT.gateTripped;
}
