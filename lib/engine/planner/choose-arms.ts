import { InputError } from '../../base/input-error.js';
import { resolveCommit } from '../../base/repository.js';
import { isTask, type LoadedItems } from '../../domain/item.js';
import type { RunOptions } from '../../domain/run-options.js';
import { agentKinds } from '../../runtime/agents/agents.js';
import type { Project } from '../../storage/project/project.js';
import { ablationArms } from './ablation/arms.js';
import { armsAgainst } from './against.js';
import { referenceOf, resolveArms, type ResolvedArm } from './arms.js';
import type { Choice, Derivation } from './choice.js';
import { agentKindsOf } from './groups.js';
import { SetupReader } from './setup/reader.js';

const EDITING_TOOLS = ['Write', 'Edit', 'Bash'];

/** A `command` agent or an extension's keeps its own tools, whatever the arm grants. */
function canEdit(project: Project, arm: ResolvedArm, options: RunOptions): boolean {
  const kinds = agentKindsOf(project, arm, options);
  return (
    arm.tools.some((tool) => EDITING_TOOLS.includes(tool)) ||
    kinds.some((kind) => kind === 'command' || !agentKinds.includes(kind))
  );
}

/** On coding tasks, an arm that cannot edit files would pay to fail every one, so it runs only if `--arms` names it. */
function configuredArms(project: Project, loaded: LoadedItems, options: RunOptions): Choice {
  const arms = resolveArms(project, options.arms, loaded.defaults?.arms);
  if (!loaded.items.some(isTask)) return { arms, warnings: [] };

  const able = arms.filter((arm) => canEdit(project, arm, options));
  const unable = arms.filter((arm) => !able.includes(arm));
  const outcome = options.arms ? 'will fail every task' : 'is left out';
  const warnings = unable.map(({ id }) => `The arm "${id}" has no tool that changes files, and ${outcome}.`);
  if (options.arms) return { arms, warnings };
  if (able.length > 0) return { arms: able, warnings };

  const asShipped = { ...project, config: { ...project.config, arms: undefined } };
  return { arms: resolveArms(asShipped, undefined, loaded.defaults?.arms), warnings: [] };
}

async function derivedArms(
  derivation: Derivation,
  configured: Choice,
  revision: string | null,
): Promise<Choice> {
  const { project, options, reader } = derivation;
  const reference = referenceOf(project, configured.arms);
  const template = configured.arms.find(({ id }) => id === reference);

  if (options.ablate && (options.against !== undefined || (options.arms?.length ?? 0) > 1)) {
    throw new InputError(
      'An ablation makes its own arms. Leave out --against, and give --arms one arm at most.',
    );
  }
  if (template && options.against) return armsAgainst(derivation, template, options.against);
  if (template && options.ablate)
    return ablationArms(derivation, template, revision ?? (await resolveCommit(project.root, 'HEAD')));
  return { ...configured, arms: await reader.giveTo(configured.arms, revision) };
}

/**
 * The arms of a run, with the set-up of `revision`: the configured ones, or those that `--against`, `ablate`,
 * `--skill` or `--plugin` derives from one of them.
 */
export async function chooseArms(
  project: Project,
  loaded: LoadedItems,
  options: RunOptions,
  revision: string | null,
): Promise<Choice> {
  const reader = new SetupReader(project, loaded.keyPaths, options.skip);
  const derivation = { project, loaded, options, reader };
  const choice = loaded.tested
    ? await (await import('./tested/arms.js')).testedArms(derivation, loaded.tested, revision)
    : await derivedArms(derivation, configuredArms(project, loaded, options), revision);

  reader.checkSkipped();
  return choice;
}
