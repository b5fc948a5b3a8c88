import type { Command } from 'commander';
import { InputError } from '../../lib/base/input-error.js';
import { findRoot, type ProjectOptions } from '../../lib/storage/project/project.js';
import { cellsAtATime, withExample } from '../arguments.js';
import { note } from '../terminal.js';

interface Flags {
  concurrency?: number;
  metrics?: string;
  queue?: string;
}

function bindAddress(text: string): string {
  if (/^\d+$/.test(text)) return `127.0.0.1:${text}`;
  if (/^[\d.]+:\d+$/.test(text)) return text;
  throw new InputError(`--metrics: "${text}" is neither a port nor an address such as 0.0.0.0:9464.`);
}

export function define(command: Command): void {
  withExample(command, 'TEMPORAL_ADDRESS=temporal.internal:7233 assay worker --concurrency 4 --metrics 9464')
    .option('--concurrency <n>', 'the most attempts of each kind of agent at a time', cellsAtATime)
    .option('--queue <name>', 'work for the runs of this task queue, which "assay status --json" gives')
    .option('--metrics <port>', 'serve Prometheus metrics on this loopback port, or on ip:port', bindAddress);

  command.action(async (flags: Flags) => {
    const { workerTarget, usesExternalService } = await import('../../worker/connection.js');
    if (!usesExternalService()) {
      throw new InputError(
        'Set TEMPORAL_ADDRESS to the service to work for. "assay up" runs the embedded one with its own worker.',
      );
    }

    const { startWorker } = await import('../../worker/worker.js');
    const root = findRoot(command.optsWithGlobals<ProjectOptions>().repo);
    const target = await workerTarget(root);
    const worker = await startWorker({ ...flags, target, root });

    process.on('SIGTERM', worker.drain).on('SIGINT', worker.stop);
    note(
      `Polling ${worker.queues.join(', ')} at ${target.options.address}. SIGTERM drains; Ctrl-C stops at once.`,
    );
    await worker.stopped;
  });
}
