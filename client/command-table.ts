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
    name: 'context',
    group: 'Set up',
    summary: "Show what each agent's model is sent, by component, with no key or spend",
    load: () => import('./commands/context.js'),
  },
  {
    name: 'init',
    group: 'Set up',
    summary: 'Write a working assay/ folder, so that a run needs no flags',
    load: () => import('./commands/init.js'),
  },
  {
    name: 'doctor',
    group: 'Set up',
    summary:
      "Check the machine, agents, providers and environment, and run the project's tests in the sandbox",
    load: () => import('./commands/doctor.js'),
  },
  {
    name: 'generate',
    group: 'Set up',
    summary:
      "Make coding tasks from the repository's history and planted bugs, questions from its structure, or behaviours from its rules",
    load: () => import('./commands/generate.js'),
  },
  {
    name: 'verify',
    group: 'Set up',
    summary: 'Check a set, with no spend',
    load: () => import('./commands/verify.js'),
  },
  {
    name: 'models',
    group: 'Set up',
    summary: 'Probe which models really answer, and as what',
    load: () => import('./commands/models.js'),
  },
  {
    name: 'run',
    group: 'Measure',
    summary: 'Run a matrix, or resume one',
    load: () => import('./commands/run.js'),
  },
  {
    name: 'ablate',
    group: 'Measure',
    summary: 'Run the set-up without each of its components in turn',
    load: () => import('./commands/ablate.js'),
  },
  {
    name: 'grade',
    group: 'Measure',
    summary: 'Make a run from answers produced elsewhere',
    load: () => import('./commands/grade.js'),
  },
  {
    name: 'status',
    group: 'Control',
    summary: "Show a run's progress, spend and worker",
    load: () => import('./commands/status.js'),
  },
  {
    name: 'pause',
    group: 'Control',
    summary: 'Start no more cells',
    load: () => import('./commands/pause.js'),
  },
  {
    name: 'resume',
    group: 'Control',
    summary: 'Go on with a paused, halted or interrupted run',
    load: () => import('./commands/resume.js'),
  },
  {
    name: 'cancel',
    group: 'Control',
    summary: 'Stop a run and its spending, and leave it resumable',
    load: () => import('./commands/cancel.js'),
  },
  {
    name: 'retry',
    group: 'Control',
    summary: 'Run one cell, or every failed and void cell, again',
    load: () => import('./commands/retry.js'),
  },
  {
    name: 'regrade',
    group: 'Control',
    summary: 'Apply a corrected key to stored answers',
    load: () => import('./commands/regrade.js'),
  },
  {
    name: 'gc',
    group: 'Control',
    summary: 'Free the caches that no run needs, and delete old runs if asked',
    load: () => import('./commands/gc.js'),
  },
  {
    name: 'view',
    group: 'Read',
    summary: 'Serve every run to a browser, live',
    load: () => import('./commands/view.js'),
  },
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
  {
    name: 'runs',
    group: 'Read',
    summary: 'List the runs, and what the disk holds',
    load: () => import('./commands/runs.js'),
  },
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
    name: 'records',
    group: 'Read',
    summary: 'List the filed records over time, or verify their hashes',
    load: () => import('./commands/records.js'),
  },
  {
    name: 'export',
    group: 'Read',
    summary: "Write tasks for Harbor, or a run as ATIF or SWE-bench's predictions",
    load: () => import('./commands/export.js'),
  },
  {
    name: 'audit',
    group: 'Read',
    summary: "Print a repository's git fingerprint",
    load: () => import('./commands/audit.js'),
  },
  {
    name: 'up',
    group: 'Serve',
    summary: 'Keep the embedded server, its UI and a worker running',
    load: () => import('./commands/up.js'),
  },
  {
    name: 'down',
    group: 'Serve',
    summary: 'Stop them',
    load: () => import('./commands/down.js'),
  },
  {
    name: 'worker',
    group: 'Serve',
    summary: 'Run a worker for an existing Temporal service',
    load: () => import('./commands/worker.js'),
  },
  {
    name: 'temporal',
    group: 'Serve',
    summary: "Run the Temporal CLI against this project's server",
    load: () => import('./commands/temporal.js'),
  },
];
