import { printable } from '../lib/results/report/printable.js';

export const EXIT = { done: 0, refused: 1, halted: 2, gateTripped: 3, interrupted: 130 } as const;

/** Writes a result to standard output. */
export function print(text: string): void {
  process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Writes progress or a warning to standard error. */
export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}
