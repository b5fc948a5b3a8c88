import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Host } from '../activities/host.js';
import { serviceFile, readService } from './service-file.js';

const DEFAULT_IDLE_SECONDS = 300;

/** Whether nothing has used the service for a while. A paused run is idle too: the server keeps it on disk. */
export async function isIdle(stateDir: string, { load }: Host): Promise<boolean> {
  if (!existsSync(stateDir)) return true;

  const idleMs = 1000 * (Number(process.env.ASSAY_IDLE_SECONDS) || DEFAULT_IDLE_SECONDS);
  const touched = await stat(serviceFile(stateDir)).then(
    ({ mtimeMs }) => mtimeMs,
    () => 0,
  );
  if (load.active > 0 || Date.now() - Math.max(load.lastEnded, touched) < idleMs) return false;

  return (await readService(stateDir))?.keep !== true;
}
