import { readFileSync } from 'node:fs';
import { contentKey } from '../lib/base/hash.js';
import { packagePath } from '../lib/base/package-paths.js';
import { variablesIn } from '../lib/base/variables.js';
import type { Config } from '../lib/domain/config.js';
import { isProviderVariable } from '../lib/runtime/models/resolve.js';
import { CAP_VARIABLES } from '../lib/storage/runs/cap.js';

const ALSO_READ = /^(PATH|HOME|(HTTPS?|NO)_PROXY|(TEMPORAL|AWS|OTEL|HF|BENCH|CLAUDE|CODEX)_.*)$/i;

/** Changes with Assay's build and with any variable that a worker reads, so that a stale worker is never reused. */
export function fingerprintOf(config: Config, env = process.env): string {
  const named = new Set([...variablesIn(config), ...CAP_VARIABLES]);
  const isForProvider = isProviderVariable(config);
  const read = Object.entries(env).filter(
    ([name]) => named.has(name) || isForProvider(name) || ALSO_READ.test(name),
  );

  return contentKey([
    packagePath(),
    readFileSync(packagePath('dist', 'build-id'), 'utf8'),
    Object.fromEntries(read),
  ]);
}
