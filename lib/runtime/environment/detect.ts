import { once } from 'es-toolkit';
import { resolveCommit } from '../../base/repository.js';
import { ecosystemNames, type EcosystemName, type EnvironmentConfig } from '../../domain/environment.js';
import type { Project } from '../../storage/project/project.js';
import { cleanFiles } from '../sandbox/clean-files.js';
import type { Recipe } from './ecosystem.js';
import { ECOSYSTEMS } from './ecosystems/table.js';
import { ProjectFiles } from './project-files.js';

export interface Detected extends Recipe {
  name: EcosystemName;
}

/** The ecosystems that the files at a project's root show, at most one for each language. */
export async function detect(
  files: ProjectFiles,
  allowed: readonly EcosystemName[] = ecosystemNames,
): Promise<Detected[]> {
  const found = new Map<string, Detected>();

  for (const name of ecosystemNames.filter((known) => allowed.includes(known))) {
    const ecosystem = ECOSYSTEMS[name];
    const recipe = found.has(ecosystem.language) ? null : await ecosystem.detect(files);
    if (recipe) found.set(ecosystem.language, { ...recipe, name });
  }
  return [...found.values()];
}

/** The ecosystems of the committed files, as the checkout has them. There are none outside git, or before the first commit. */
export async function detectInCheckout(project: Project): Promise<Detected[]> {
  const commit = await resolveCommit(project.root, 'HEAD').catch(() => null);
  if (commit === null) return [];

  const { files } = await cleanFiles(project, { kind: 'commit', commit }, []);
  return detect(new ProjectFiles(project.root, files), project.config.environment?.ecosystems);
}

const chained = (commands: (string | null | undefined)[]) =>
  commands.filter(Boolean).join(' && ') || undefined;

/** What was detected, as the configuration would say it. */
export function asConfig(detected: Detected[]): Pick<EnvironmentConfig, 'tools' | 'setup' | 'test'> {
  return {
    tools: detected.flatMap(({ tools }) =>
      tools.filter(({ isOptional }) => !isOptional).map(({ name }) => name),
    ),
    setup: chained(detected.map(({ install }) => install?.byHand)),
    test: chained(detected.map(({ test }) => test)),
  };
}

/** Gives `environment.setup`, unless it only says what is detected, as the one that `assay init` writes does. */
export function customSetupOf(project: Project): (detected: Detected[]) => Promise<string | undefined> {
  const { setup } = project.config.environment ?? {};
  const inCheckout = once(async () => asConfig(await detectInCheckout(project)).setup);

  return async (detected) => {
    const isDetected =
      setup === undefined || setup === asConfig(detected).setup || setup === (await inCheckout());
    return isDetected ? undefined : setup;
  };
}

/** The ecosystems whose installs are wanted. `hasPackages` is for a task that brings its own `node_modules`. */
export function toInstall({ config }: Project, detected: Detected[], hasPackages = false): Detected[] {
  // On its own, `sandbox.setup` is the whole install.
  if (config.sandbox.setup !== undefined && config.environment?.setup === undefined) return [];
  return detected.filter(({ install }) => !(hasPackages && install?.folders.includes('node_modules')));
}
