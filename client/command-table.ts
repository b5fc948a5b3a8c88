import type { Command } from 'commander';

interface Entry {
  name: string;
  group: 'Set up' | 'Measure' | 'Control' | 'Read' | 'Serve';
  summary: string;
  load: () => Promise<{ define: (command: Command) => void }>;
}

/** Every command, in the order of `--help`. */
export const COMMANDS: Entry[] = [
  {
    name: 'audit',
    group: 'Read',
    summary: "Print a repository's git fingerprint",
    load: () => import('./commands/audit.js'),
  },
];
