import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import type { ProgramEvent } from '../../lib/runtime/agents/kinds/own/events.js';
import type { ProgramSettings } from '../../lib/runtime/agents/kinds/own/protocol.js';

type Problem = NonNullable<Extract<ProgramEvent, { type: 'end' }>['problem']>;

/** Thrown to end the program cleanly, with the reason why there is no answer. */
export class Stop extends Error {
  constructor(
    readonly kind: Problem['kind'],
    message: string,
  ) {
    super(message);
  }
}

export function emit(event: ProgramEvent): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

/** Gives `work` the settings and the prompt, then prints the final event and exits. */
export async function runProgram(work: (settings: ProgramSettings, prompt: string) => Promise<void>) {
  const settings = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8')) as ProgramSettings;

  try {
    await work(settings, await text(process.stdin));
    emit({ type: 'end' });
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    emit({ type: 'end', problem: { kind: error.kind, message: error.message } });
  }
  // Open connections to backends would keep the process alive.
  process.stdout.write('', () => process.exit(0));
}
