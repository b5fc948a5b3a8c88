import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { InputError } from '../../lib/base/input-error.js';
import { endOfLog } from '../../worker/detach.js';
import { pollersOf, projectWorkerIdentity } from '../../worker/pollers.js';
import { livingWorkers, readService } from '../../worker/service-file.js';
import { projectOf, withExample, withJson } from '../arguments.js';
import { openLink, withLink } from '../link.js';
import { note, print, printJson } from '../terminal.js';

const WORKER_TIMEOUT_MS = 60_000;

export function define(command: Command): void {
  withExample(withJson(command), 'assay up').action(async ({ json }: { json?: boolean }) => {
    const project = await projectOf(command);

    await withLink(
      openLink(project, { replace: true, keep: true, onNote: note }),
      async ({ client, address, ui }) => {
        const deadline = Date.now() + WORKER_TIMEOUT_MS;
        const [worker] = livingWorkers(project.stateDir, await readService(project.stateDir));
        while (!worker || !(await pollersOf(client)).includes(projectWorkerIdentity(worker.pid))) {
          if (Date.now() > deadline)
            throw new InputError(`The worker did not start.\n${endOfLog(project.stateDir)}`);
          await sleep(100);
        }

        if (json) printJson({ address, ui });
        else
          print(
            [`Temporal: ${address}`, ui && `UI: ${ui}`, 'A worker is polling. "assay down" stops it.']
              .filter(Boolean)
              .join('\n'),
          );
      },
    );
  });
}
