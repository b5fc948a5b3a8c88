import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { displayPath } from '../../lib/base/text-file.js';
import { auditRepository, saveAudit, type Audit } from '../../lib/operations/audit/audit.js';
import { printable } from '../../lib/results/report/printable.js';
import { findRoot, type ProjectOptions } from '../../lib/storage/project/project.js';
import { withExample, withJson } from '../arguments.js';
import { note, print, printJson } from '../terminal.js';

function describe({ comparison, ...audit }: Audit): string {
  const facts: [string, string | number][] = [
    ['Repository', audit.repo],
    ['Tracked files', audit.tracked_file_count],
    ['Directories', audit.directory_count_excl_git],
    ['Paths (SHA-256)', audit.tracked_path_sha256],
    ['Index (SHA-256)', audit.tracked_index_sha256],
    ['Working tree', audit.working_tree_clean ? 'clean' : 'has changes'],
  ];

  if (comparison) {
    facts.push(
      ['Compared with', comparison.remote],
      ['Tracked only here', comparison.local_only_count],
      ['Tracked only there', comparison.remote_only_count],
      ['Working trees', comparison.recursive_diff_clean ? 'the same' : 'differ'],
    );
  }
  return printable(facts.map(([name, value]) => `${name.padEnd(20)}${value}`).join('\n'));
}

export function define(command: Command): void {
  withExample(withJson(command), 'assay audit', 'assay audit . ../mirror --json')
    .argument('[repo]', 'the repository to fingerprint (default: this one)')
    .argument('[other]', 'a second repository to compare it with')
    .action(async (repo: string | undefined, other: string | undefined, options: { json?: boolean }) => {
      const current = findRoot(command.optsWithGlobals<ProjectOptions>().repo);
      const audit = await auditRepository(repo ?? current, other);

      const home = existsSync(join(current, '.git')) ? current : audit.repo;
      const { saved, file } = await saveAudit(audit, join(home, '.assay'), process.env);

      if (options.json) printJson(saved);
      else print(describe(saved));
      note(`Wrote ${displayPath(file)}`);
    });
}
