import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { contentKey } from '../../base/hash.js';
import { suggest } from '../../base/input-error.js';
import { isWithin } from '../../base/paths.js';
import { workingPaths } from '../../base/repository.js';
import type { Backend } from '../../domain/config.js';
import type { Plan } from '../../domain/plan.js';
import type { Deployment } from '../../runtime/backends/deployment.js';
import { deploymentsOf } from '../../runtime/backends/deployments.js';
import { ensureIndex } from '../../runtime/backends/indexes.js';
import { EVERY_TOOL, grantedBy, serverNameOf, withDiscovered } from '../../runtime/backends/tool-names.js';
import { hashFiles } from '../../runtime/sandbox/snapshot.js';
import { diskFile, listFolder } from '../../runtime/sandbox/subject-files.js';
import type { Project } from '../../storage/project/project.js';

/** The files of the system under test as they are on disk, less ignored ones when git knows them. */
async function codeFiles(root: string, folder: string) {
  const inside = relative(root, folder);
  const known = await workingPaths(root).catch(() => []);
  const paths = known.filter(
    (path) => (inside === '' || isWithin(path, inside)) && !isWithin(path, 'assay/results'),
  );
  if (paths.length === 0) return listFolder(folder);

  const files = await Promise.all(paths.map((path) => diskFile(resolve(root, path), path).catch(() => [])));
  return files.flat();
}

/** The backend with the hash of its `code`, so that a change to that makes a new index. */
export async function withCodeHash(project: Project, id: string, backend: Backend): Promise<Backend> {
  if (backend.code === undefined) return backend;

  const folder = resolve(project.root, backend.code);
  if (existsSync(folder)) return { ...backend, codeHash: hashFiles(await codeFiles(project.root, folder)) };
  throw project.errorAt(
    ['backends', id, 'code'],
    `${backend.code} does not exist. Give its path from the repository's root.`,
  );
}

async function realTools(deployment: Deployment): Promise<string[]> {
  if (deployment.backend.build) await ensureIndex(deployment);

  const { openInstance } = await import('../../runtime/backends/instance.js');
  const instance = await openInstance(deployment);
  await instance.close();
  return instance.tools.map(({ name }) => name);
}

/**
 * Builds each backend's index, starts it, and checks its real tools against those declared and granted.
 * A backend whose build calls a model is left to the run, since preflight spends nothing.
 */
export async function checkBackends(project: Project, plan: Plan): Promise<Plan> {
  const listed = new Map<string, string[]>();
  const arms = { ...plan.arms };
  const run = { plan, root: project.root, storage: project };

  for (const [armId, arm] of Object.entries(plan.arms)) {
    let { tools } = arm;

    for (const deployment of deploymentsOf(run, arm, plan.items[0]?.subject ?? '')) {
      if (deployment.backend.model) continue;

      const key = contentKey([deployment.id, deployment.snapshot]);
      const real = listed.get(key) ?? (await realTools(deployment));
      listed.set(key, real);

      const server = serverNameOf(deployment.id, deployment.backend);
      const wanted = [...(deployment.backend.mcp.tools ?? []), ...grantedBy(tools, server)];
      const lacking = wanted.find((tool) => (tool === EVERY_TOOL ? real.length === 0 : !real.includes(tool)));
      if (lacking !== undefined) {
        const path = deployment.backend.mcp.tools?.includes(lacking)
          ? ['backends', deployment.id, 'mcp', 'tools']
          : ['arms', armId, 'allowedTools'];
        throw project.errorAt(
          path,
          `the server "${server}" has no tool "${lacking}".\n${suggest(lacking, real, 'tools')}`,
        );
      }
      tools = withDiscovered(tools, server, real);
    }
    arms[armId] = { ...arm, tools };
  }
  return { ...plan, arms };
}
