import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readDocument, type Document, type KeyPath } from '../../base/document.js';
import { InputError } from '../../base/input-error.js';
import { isFolder } from '../../base/paths.js';
import { errorAt, validate } from '../../base/validate.js';
import { configSchema, registrySchema, type Config } from '../../domain/config.js';
import type { Storage } from '../runs/run-store.js';
import { restrictStateDir } from '../runs/state-dir.js';
import { openStore } from '../store/open.js';

const CONFIG_FILES = ['assay/config.json', 'assay/config.jsonc', 'assay/config.yaml', 'assay/config.yml'];
const KGBENCH_ARMS = 'config/kgbench/arms.json';
const KGBENCH_REGISTRY = 'config/code-graph.json';

export interface ProjectOptions {
  repo?: string;
  config?: string;
}

/** A user's repository, with its configuration and its store. */
export interface Project extends Storage {
  root: string;
  config: Config;
  /** The absolute paths of the files that the configuration came from. */
  configFiles: string[];
  /** The folder of its question sets, which may not exist. */
  setsDir: string;
  /** An error that points at a value of the configuration. */
  errorAt(path: KeyPath, message: string): InputError;
}

function closestWith(start: string, marker: string): string | undefined {
  if (existsSync(join(start, marker))) return start;
  return dirname(start) === start ? undefined : closestWith(dirname(start), marker);
}

/** The repository that holds `folder`. Outside git it is the nearest folder with runs, or `folder` itself. */
export function findRoot(folder = process.cwd()): string {
  if (!isFolder(folder)) {
    throw new InputError(`There is no folder ${folder}. Give --repo the path of your repository.`);
  }

  const start = realpathSync(folder);
  return closestWith(start, '.git') ?? closestWith(start, '.assay') ?? start;
}

export async function openProject(options: ProjectOptions = {}): Promise<Project> {
  const root = findRoot(options.repo);
  const existing = (...names: string[]) => names.map((name) => join(root, name)).find(existsSync);
  const isKgbench = !existing('assay') && existing('config/kgbench') !== undefined;

  const mainFile = options.config
    ? resolve(options.config)
    : existing(...(isKgbench ? [KGBENCH_ARMS] : CONFIG_FILES));
  const main: Document = mainFile
    ? await readDocument(mainFile)
    : { file: 'assay/config.json', value: {}, lineOf: () => undefined };
  const config = validate({ ...main, value: main.value ?? {} }, configSchema);

  const registryFile = isKgbench ? existing(KGBENCH_REGISTRY) : undefined;
  const registry = registryFile ? await readDocument(registryFile) : undefined;
  const ownBackends = Object.keys(config.backends);
  const documentOf = ([key, name]: KeyPath) =>
    registry && key === 'backends' && !ownBackends.includes(String(name)) ? registry : main;
  if (registry) config.backends = { ...validate(registry, registrySchema).backends, ...config.backends };

  const stateDir = join(root, '.assay');
  await restrictStateDir(stateDir);
  const location = config.store?.includes('://') ? config.store : resolve(root, config.store ?? stateDir);

  return {
    root,
    stateDir,
    store: await openStore(location),
    config,
    configFiles: [mainFile, registryFile].filter((file) => file !== undefined),
    setsDir: join(root, isKgbench ? 'config/kgbench/questions' : 'assay/questions'),
    errorAt: (path, message) => errorAt(documentOf(path), path, message),
  };
}
