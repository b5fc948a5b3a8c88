import { join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isWithin } from '../../base/paths.js';
import type { Project } from '../../storage/project/project.js';

/** Where Assay, and the other harnesses whose files it reads, keep answer keys and results. */
const KEY_FOLDERS = [
  'assay/questions',
  'assay/tasks',
  'assay/rubrics',
  'assay/results',
  'config/kgbench/questions',
  '.claude/benchmarks',
  '.codex/benchmarks',
  'docs/benchmarks/kgbench',
];

/** Folders of runs and chat logs, at any depth. */
const LOG_FOLDER = /(^|\/)(\.assay|\.specstory|\.coding|\.data)\//;

/** Assay reads these, but they are part of the project that is asked about. */
const KGBENCH_CONFIG = /^config\/(kgbench\/|code-graph\.json$)/;

const SETUP_FILE = [
  /(^|\/)(CLAUDE|CLAUDE\.local|AGENTS|AGENTS\.override|GEMINI)\.md$/i,
  /(^|\/)(\.mcp\.json|opencode\.jsonc?|\.cursorrules|\.windsurfrules|\.clinerules)$/,
  /(^|\/)\.(claude|codex|gemini|opencode|agents|cursor|copilot|windsurf|clinerules)(\/|$)/,
  /(^|\/)\.github\/((copilot-instructions\.md|mcp\.json)$|(instructions|prompts|agents|skills|hooks|copilot)\/)/,
];

/** Whether a path is an instruction file, a skill, a hook or an agent's settings. */
export function isSetupFile(path: string): boolean {
  return SETUP_FILE.some((pattern) => pattern.test(path));
}

/** Matches paths against globs. A glob that names a folder matches all that is in it. */
export function globMatcher(globs: readonly string[] = []): (path: string) => boolean {
  if (globs.length === 0) return () => false;

  const trimmed = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, ''));
  return picomatch([...trimmed, ...trimmed.map((glob) => `${glob}/**`)], { dot: true });
}

/** Host paths that no agent or backend may see. */
export function hiddenPaths(project: Project, keyPaths: string[]): string[] {
  const inRepository = ['.git', '.specstory', '.coding', ...KEY_FOLDERS].map((path) =>
    join(project.root, path),
  );
  const store = project.store.remote ? [] : [project.store.location];
  const extensions = project.config.extensions.map((file) => resolve(project.root, file));
  return [...new Set([...inRepository, ...extensions, project.stateDir, ...store, ...keyPaths])];
}

/** Whether a path of the repository is left out of every snapshot, whatever the configuration says. */
export function alwaysExcluded(project: Project, keyPaths: string[]): (path: string) => boolean {
  const overlays = Object.values(project.config.arms ?? {}).flatMap(({ overlay }) => overlay ?? []);
  const ownFiles = project.configFiles.filter((file) => !KGBENCH_CONFIG.test(relative(project.root, file)));

  const paths = [...hiddenPaths(project, keyPaths), ...ownFiles, ...overlays, 'assay'].map((path) =>
    relative(project.root, resolve(project.root, path)),
  );
  return (path) => LOG_FOLDER.test(path) || paths.some((excluded) => isWithin(path, excluded));
}
