import { createInterface } from 'node:readline/promises';
import { InputError } from '../lib/base/input-error.js';
import { formatUsd } from '../lib/domain/money.js';

/** Throws unless the user agrees that `what` may spend up to the cap. */
export async function askToSpend(
  what: string,
  capUsd: number,
  { yes, budget }: { yes?: boolean; budget?: number },
): Promise<void> {
  if (yes) return;

  if (!process.stdin.isTTY) {
    if (budget !== undefined) return;
    throw new InputError(
      `${what} spends money, and there is no terminal to ask on. Give --yes, or --budget USD.`,
    );
  }

  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on('SIGINT', () => process.emit('SIGINT'));
  const answer = await terminal.question(`Spend up to ${formatUsd(capUsd)}? [y/N] `).catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new InputError('Nothing was spent.');
}
