import type { Command } from 'commander';
import { collectionDocument } from '../../lib/operations/gc/document.js';
import { collectGarbage, type Collection, type GcOptions } from '../../lib/operations/gc/gc.js';
import { layOut } from '../../lib/results/report/terminal-layout.js';
import type { Project } from '../../lib/storage/project/project.js';
import { usesExternalService } from '../../worker/connection.js';
import { decimal, projectOf, withExample, withJson } from '../arguments.js';
import { existingLink, withLink, type Link } from '../link.js';
import { terminalOptions } from '../report-output.js';
import { print, printJson } from '../terminal.js';

const days = decimal('Give a number of days, such as 30.');

/** A cell that was reset in Temporal can be open after its matrix has closed. */
async function isRunOpen(link: Link, run: string): Promise<boolean> {
  const { isMatrixOpen, listedCells } = await import('../stranded.js');
  return (await isMatrixOpen(link, run)) || (await listedCells(link, run)).length > 0;
}

async function collect(project: Project, options: GcOptions): Promise<Collection> {
  const existing = options.runsOlderThan === undefined ? null : await existingLink(project);
  if (!existing) return collectGarbage(project, options, () => Promise.resolve(null));

  // This project's own server knows nothing of the runs that other machines have open in a remote store.
  const knowsEveryRun = !project.store.remote || usesExternalService();
  return withLink(Promise.resolve(existing), (link) =>
    collectGarbage(
      project,
      options,
      async (run) => (await isRunOpen(link, run)) || (knowsEveryRun ? false : null),
    ),
  );
}

export function define(command: Command): void {
  withExample(withJson(command), 'assay gc', 'assay gc --runs-older-than 30 --dry-run')
    .option('--dry-run', 'say what would be freed, and remove nothing')
    .option('--runs-older-than <days>', 'also delete the runs that ended more than this many days ago', days)
    .action(async ({ json, ...options }: GcOptions & { json?: boolean }) => {
      const collection = await collect(await projectOf(command), options);

      if (json) printJson(collection);
      else print(layOut(collectionDocument(collection, options), terminalOptions()));
    });
}
