import { readFileSync } from 'node:fs';
import { packagePath } from '../../base/package-paths.js';
import { configSchema, type Config } from '../../domain/config.js';

/** The arms and backends that ship with Assay. */
export function shippedConfig(): Config {
  return configSchema.parse(JSON.parse(readFileSync(packagePath('config', 'defaults.json'), 'utf8')));
}
