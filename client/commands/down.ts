import { join } from 'node:path';
import type { Command } from 'commander';
import { findRoot, type ProjectOptions } from '../../lib/storage/project/project.js';
import { stopService } from '../../worker/service.js';
import { withExample, withJson } from '../arguments.js';
import { print, printJson } from '../terminal.js';

export function define(command: Command): void {
  withExample(withJson(command), 'assay down').action(async ({ json }: { json?: boolean }) => {
    // It reads no configuration, so that a broken one cannot keep a service from being stopped.
    const stopped = await stopService(
      join(findRoot(command.optsWithGlobals<ProjectOptions>().repo), '.assay'),
    );

    if (json) printJson({ stopped });
    else print(stopped ? 'The service is stopped.' : 'The service is not running.');
  });
}
