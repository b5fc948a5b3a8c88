import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { runRoute } from '../../lib/domain/viewer-routes.js';
import { startViewer } from '../../lib/operations/view/server.js';
import { ViewerApi } from '../../lib/operations/view/api.js';
import type { Project } from '../../lib/storage/project/project.js';
import { byPrefix } from '../../lib/storage/runs/runs.js';
import { ensureStateDir } from '../../lib/storage/runs/state-dir.js';
import {
  announceViewer,
  usualViewerPort,
  viewerAt,
  withdrawViewer,
} from '../../lib/storage/runs/viewer-file.js';
import { workflowAddress } from '../../worker/ui-address.js';
import { projectOf, withExample, withJson } from '../arguments.js';
import { note, print } from '../terminal.js';

interface Options {
  run?: string;
  port?: number;
  open: boolean;
  json?: boolean;
}

function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a port from 1 to 65535, or 0 for any that is free.');
  return Number(text);
}

/** Lets `assay run` find the viewer. It still serves when the folder is read-only, and leaves none in a stranger's. */
async function announce({ stateDir, configFiles }: Project, port: number): Promise<void> {
  if (!existsSync(stateDir)) {
    if (configFiles.length === 0) return;
    await ensureStateDir(stateDir);
  }
  await announceViewer(stateDir, port);
}

async function openBrowser(address: string): Promise<void> {
  const { default: open } = await import('open');
  (await open(address)).on('error', () => undefined);
}

export function define(command: Command): void {
  withJson(command)
    .argument('[run]', 'the run to open: an id or a unique prefix (default: the list of runs)')
    .option('--run <run>', 'the same, as a flag')
    .option('--port <n>', "the port on loopback (default: the project's own)", portNumber)
    .option('--no-open', 'open no browser');
  withExample(command, 'assay view', 'assay view nightly --port 8080 --no-open');

  command.action(async (named: string | undefined, { run: flagged, port, open, json }: Options) => {
    const project = await projectOf(command);
    const { stateDir, root, store } = project;
    const prefix = flagged ?? named;
    const run = prefix && byPrefix(prefix, await store.list('runs'), 'run', '"assay runs" lists them.');

    const api = new ViewerApi(project, basename(root), (workflow) => workflowAddress(stateDir, workflow));
    const bound = await startViewer(api, port ?? usualViewerPort(stateDir), port !== undefined);
    const stopped = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
    await announce(project, bound).catch(() => undefined);

    const address = `${viewerAt(bound)}/${run ? runRoute(run) : ''}`;
    print(json ? JSON.stringify({ address }) : address);
    note('The viewer is up, and only reads. Ctrl-C stops it.');
    if (open)
      await openBrowser(address).catch(() => note('No browser could be opened. Open the address yourself.'));

    await stopped;
    await withdrawViewer(stateDir).catch(() => undefined);
    process.exit();
  });
}
