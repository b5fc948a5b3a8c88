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
    name: 'report',
    group: 'Read',
    summary: "Print a run's report, or write it as HTML, JUnit or SVG",
    load: () => import('./commands/report.js'),
  },
  {
    name: 'compare',
    group: 'Read',
    summary: 'Set two runs side by side, item by item',
    load: () => import('./commands/compare.js'),
  },
  { name: 'runs', group: 'Read', summary: 'List the runs', load: () => import('./commands/runs.js') },
  {
    name: 'show',
    group: 'Read',
    summary: "Show one cell's transcript and grade, or one item's answers",
    load: () => import('./commands/show.js'),
  },
  {
    name: 'ledger',
    group: 'Read',
    summary: "Show a run's spend by group and purpose",
    load: () => import('./commands/ledger.js'),
  },
  {
    name: 'audit',
    group: 'Read',
    summary: "Print a repository's git fingerprint",
    load: () => import('./commands/audit.js'),
  },
];
