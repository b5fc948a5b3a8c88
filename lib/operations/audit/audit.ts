import { join, resolve } from 'node:path';
import { logTraceEvent } from '../../results/canary/logs.js';
import { ensureStateDir } from '../../storage/runs/state-dir.js';
import { folderStore } from '../../storage/store/folder-store.js';
import { compareRepositories, type RepositoryComparison } from './comparison.js';
import { fingerprint, repositoryAt, type Fingerprint } from './fingerprint.js';

export interface Audit extends Fingerprint {
  schema_version: 1;
  type: 'audit';
  run_id: string;
  ts: string;
  comparison: RepositoryComparison | null;
}

export async function auditRepository(folder: string, other?: string): Promise<Audit> {
  const repo = await repositoryAt(folder);
  const remote = other === undefined ? null : await repositoryAt(other);
  const ts = new Date().toISOString();
  const stamp = ts.slice(2, 19).replace(/[-:]/g, '').replace('T', '-');

  return {
    schema_version: 1,
    type: 'audit',
    run_id: `${stamp}-audit`,
    ts,
    ...(await fingerprint(repo)),
    comparison: remote === null ? null : await compareRepositories(repo, remote),
  };
}

/** Saves an audit and logs it. A second audit in the same second is numbered, so that neither is lost. */
export async function saveAudit(
  audit: Audit,
  stateDir: string,
  env: NodeJS.ProcessEnv,
): Promise<{ saved: Audit; file: string }> {
  const chosen = [env.ASSAY_AUDIT_OUT_DIR, env.MEOWKIT_AUDIT_OUT_DIR].find(Boolean);
  const folder = resolve(chosen ?? join(stateDir, 'audits'));
  await ensureStateDir(stateDir);

  for (let number = 1; ; number++) {
    const id = number === 1 ? audit.run_id : audit.run_id.replace(/audit$/, `${number}-audit`);
    const saved = { ...audit, run_id: id };
    const name = `${id}.json`;
    if (!(await folderStore(folder).create(name, `${JSON.stringify(saved, null, 2)}\n`))) continue;

    await logTraceEvent(stateDir, { event: 'audit_result', ts: saved.ts, run_id: saved.run_id, data: saved });
    return { saved, file: join(folder, name) };
  }
}
