import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { uniqBy, without } from 'es-toolkit';
import { InputError } from '../../base/input-error.js';
import { BEHAVIOURS_VERSION, type Behaviour } from '../../domain/behaviour.js';
import { SetupReader, WORKING_TREE } from '../../engine/planner/setup/reader.js';
import type { Component } from '../../runtime/setup/component.js';
import type { SetupTree } from '../../runtime/setup/tree.js';
import { BEHAVIOURS_FILE } from '../../sources/behaviours/configured.js';
import { CappedModel } from '../../sources/judge/capped-model.js';
import { triggerFileOf } from '../../sources/skills/load-skill.js';
import type { Project } from '../../storage/project/project.js';
import { distinctDrafts, draftRules, type RejectedDraft } from './draft-rules.js';
import { draftTriggers } from './draft-triggers.js';

export interface BehaviourOptions {
  model: string;
  budget: number;
  /** Replaces the files that exist. */
  force?: boolean;
}

export interface GeneratedBehaviours {
  schema_version: 1;
  /** Null when it was not written. */
  file: string | null;
  behaviours: Behaviour[];
  triggers: { skill: string; folder: string; file: string; prompts: number }[];
  rejected: RejectedDraft[];
  /** The files that exist, and were left as they are. */
  kept: string[];
  cost_usd: number;
  halted: boolean;
}

const nameOf = ({ offers }: Component) => (offers?.[0]?.name ?? '').replace(/[/\\]/g, '-');

async function writeJson({ root }: Project, file: string, value: object): Promise<void> {
  await mkdir(dirname(join(root, file)), { recursive: true });
  await writeFile(join(root, file), `${JSON.stringify(value, null, 2)}\n`);
}

async function writeBehaviours(project: Project, model: CappedModel, tree: SetupTree, files: Component[]) {
  const drafts = [];
  for (const { place } of files)
    drafts.push(await draftRules(model, place.file, await tree.text(place.file)));

  const behaviours = distinctDrafts(
    drafts.flatMap((each) => each.behaviours),
    project.config.behaviours ?? [],
  );
  if (behaviours.length > 0)
    await writeJson(project, BEHAVIOURS_FILE, { version: BEHAVIOURS_VERSION, behaviours });
  return {
    file: behaviours.length > 0 ? BEHAVIOURS_FILE : null,
    behaviours,
    rejected: drafts.flatMap(({ rejected }) => rejected),
  };
}

/** Drafts behaviours from the working tree's instruction files, and trigger prompts for its skills. */
export async function generateBehaviours(
  project: Project,
  options: BehaviourOptions,
): Promise<GeneratedBehaviours> {
  const { tree, components } = await new SetupReader(project, []).read(WORKING_TREE, {});
  const loaded = components.filter(({ loads }) => Object.keys(loads).length > 0);
  const instructions = loaded.filter(({ kind }) => kind === 'instructions');
  const skills = uniqBy(
    loaded.filter(({ kind }) => kind === 'skill'),
    nameOf,
  );
  if (instructions.length + skills.length === 0)
    throw new InputError(
      'This repository has no instruction file or skill to draft from. "assay context" shows what agents load.',
    );

  const files = [
    ...(instructions.length > 0 ? [BEHAVIOURS_FILE] : []),
    ...skills.map((skill) => triggerFileOf(nameOf(skill))),
  ];
  const kept = options.force ? [] : files.filter((file) => existsSync(join(project.root, file)));
  const model = await CappedModel.open(project, options.model, options.budget);

  try {
    const rules = await writeBehaviours(
      project,
      model,
      tree,
      kept.includes(BEHAVIOURS_FILE) ? [] : instructions,
    );
    const triggers: GeneratedBehaviours['triggers'] = [];

    for (const skill of skills.filter((each) => !kept.includes(triggerFileOf(nameOf(each))))) {
      const file = triggerFileOf(nameOf(skill));
      const drafts = await draftTriggers(
        model,
        skill,
        await tree.text(skill.place.file),
        without(skills, skill),
      );
      if (drafts.length === 0) {
        rules.rejected.push({ rule: `${skill.place.file}:1`, reason: 'the model gave no usable reply' });
        continue;
      }
      await writeJson(project, file, drafts);
      triggers.push({ skill: nameOf(skill), folder: skill.name, file, prompts: drafts.length });
    }
    return { schema_version: 1, ...rules, triggers, kept, ...(await model.close()) };
  } finally {
    await model.close();
  }
}
