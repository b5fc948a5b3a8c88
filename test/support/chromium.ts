import { chromium, type Browser } from 'playwright-core';
import { findProgram } from '../../lib/base/find-program.js';

const NAMES = ['chromium', 'chromium-browser'];
const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

export function launchChromium(flags: string[] = []): Promise<Browser> {
  const executablePath = NAMES.map((name) => findProgram(name)).find(Boolean);
  if (!executablePath) throw new Error('There is no chromium on PATH. Install it with your package manager.');

  return chromium.launch({ executablePath, args: [...QUIET, ...flags] });
}
