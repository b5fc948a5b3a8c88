import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { RunOptions } from '../../domain/run-options.js';
import type { Project } from '../../storage/project/project.js';
import { BY_BEHAVIOURS, behaviourGrader } from '../behaviours/grader.js';
import { locate } from '../selection.js';
import type { Source } from '../source.js';
import { expectationsGrader } from './expectations-grader.js';
import { pluginCaseGrader } from './plugin/grader.js';

const SKILL_FILE = 'SKILL.md';
const MANIFEST = '.claude-plugin/plugin.json';

/** The folder that holds `marker`, when `--set` names that folder, its `evals` folder, or a file in `evals`. */
function ownerOfSet(project: Project, { set }: RunOptions, marker: string): string | undefined {
  const path = set?.includes('/') ? locate(project, set) : undefined;
  if (path === undefined || !existsSync(path)) return undefined;

  const evals = [path, dirname(path)].find((folder) => basename(folder) === 'evals');
  const owner = evals ? dirname(evals) : path;
  return existsSync(join(owner, marker)) ? owner : undefined;
}

export const skillSource: Source = {
  traits: { gatesOnVerdictsOnly: true },
  graders: { expectations: expectationsGrader, [BY_BEHAVIOURS]: behaviourGrader },
  detect: (options, project) => (options.skill ?? ownerOfSet(project, options, SKILL_FILE)) !== undefined,

  async load(project, options) {
    const { skill, set, commit } = options;
    const folder =
      skill === undefined ? (ownerOfSet(project, options, SKILL_FILE) ?? '') : locate(project, skill);
    const path = set && locate(project, set);
    const file = path && (skill !== undefined || path.endsWith('.json')) ? path : undefined;
    return (await import('./load-skill.js')).loadSkill(project, { folder, file, commit });
  },
};

export const pluginSource: Source = {
  traits: { gatesOnVerdictsOnly: true },
  graders: { 'plugin-case': pluginCaseGrader },

  detect(options, project) {
    const isNamed =
      !skillSource.detect(options, project) && ownerOfSet(project, options, MANIFEST) !== undefined;
    return options.plugin !== undefined || isNamed;
  },

  async load(project, options) {
    const folder =
      options.plugin === undefined
        ? (ownerOfSet(project, options, MANIFEST) ?? '')
        : locate(project, options.plugin);
    return (await import('./plugin/load-plugin.js')).loadPlugin(project, folder);
  },
};
