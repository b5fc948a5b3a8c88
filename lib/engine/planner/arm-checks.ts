import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf, suggest } from '../../base/input-error.js';
import { proxiedFetch } from '../../base/network.js';
import type { PreflightCheck } from '../../domain/config.js';
import type { Project } from '../../storage/project/project.js';
import type { ResolvedArm } from './arms.js';

const DEFAULT_TIMEOUT_MS = 5000;

async function httpProblem(url: string, timeoutMs = DEFAULT_TIMEOUT_MS): Promise<string | null> {
  try {
    const response = await proxiedFetch()(url, { signal: AbortSignal.timeout(timeoutMs) });
    await response.body?.cancel();
    return response.status >= 500 ? `${url} answers ${response.status}. Fix the server.` : null;
  } catch (error) {
    return `${url} does not answer (${messageOf(error)}). Start that server.`;
  }
}

function fileProblem(project: Project, ...parts: string[]): string | null {
  const path = resolve(project.root, ...parts);
  return existsSync(path) ? null : `${path} does not exist. Build it first.`;
}

async function problemOf(project: Project, check: PreflightCheck): Promise<string | null> {
  switch (check.type) {
    case 'http':
      return httpProblem(check.url, check.timeoutMs);
    case 'file':
      return fileProblem(project, check.path);
    case 'artifact': {
      const { backends } = project.config;
      const { hostDir, primary = '' } = backends[check.backend]?.artifact ?? {};
      if (hostDir !== undefined) return fileProblem(project, hostDir, primary);
      return `no backend "${check.backend}" has an "artifact.hostDir".\n${suggest(check.backend, Object.keys(backends), 'backends')}`;
    }
  }
}

/** Runs the `preflight` entries that an arm declares. */
export async function runArmChecks(project: Project, arm: ResolvedArm): Promise<void> {
  for (const [index, check] of (arm.preflight ?? []).entries()) {
    const problem = await problemOf(project, check);
    if (problem) throw project.errorAt(['arms', arm.id, 'preflight', index], problem);
  }
}
