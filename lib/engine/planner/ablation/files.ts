import { readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { isWithin } from '../../../base/paths.js';
import { globMatcher } from '../../../runtime/sandbox/exclusions.js';
import { LINK_MODE, type SubjectFile } from '../../../runtime/sandbox/subject-files.js';
import type { Component, SetupArm } from './component.js';

/** Each pattern matches the part of a path that is one component, which for a skill is its folder. */
const KINDS: [Component['kind'], RegExp][] = [
  ['skill', /^(.*\/)?\.\w+\/skills?\/[^/]+(?=\/)/],
  ['command', /^(.*\/)?\.\w+\/(commands?|prompts)\/.+\.(md|toml)$/],
  ['subagent', /^(.*\/)?\.\w+\/agents?\/.+\.(md|toml)$/],
  ['hook', /^\.github\/hooks\/.+\.json$|^\.opencode\/plugins?\/[^/]+\.[jt]s$/],
  ['instructions', /^(.*\/)?((CLAUDE|AGENTS|GEMINI)(\.local|\.override)?|copilot-instructions)\.md$/i],
  ['instructions', /^(.*\/)?\.(claude\/rules|github\/instructions)\/.+\.md$/],
];

function componentAt(path: string): Pick<Component, 'name' | 'kind'> | undefined {
  for (const [kind, pattern] of KINDS) {
    const name = pattern.exec(path)?.[0];
    if (name !== undefined) return { name, kind };
  }
  return undefined;
}

/** The target of each symbolic link among `files`, which are stored in `folder`. */
async function linkTargets(files: SubjectFile[], folder: string): Promise<Map<string, string>> {
  const targets = new Map<string, string>();

  for (const { path } of files.filter(({ mode }) => mode === LINK_MODE)) {
    const target = await readlink(join(folder, path)).catch(() => null);
    if (target !== null) targets.set(path, posix.join(posix.dirname(path), target));
  }
  return targets;
}

function without(arm: SetupArm, isPart: (path: string) => boolean): SetupArm {
  const setup = arm.setup.filter(({ path }) => !isPart(path));
  const matches = (glob: string, files: SubjectFile[]) =>
    files.map(({ path }) => path).some(globMatcher([glob]));

  // Drop the `inject` globs that matched only removed files, since a glob that matches nothing is an error.
  const inject = arm.inject?.filter((glob) => matches(glob, setup) || !matches(glob, arm.setup));
  return { ...arm, setup, inject };
}

/** Instruction files, skills and the like. A link, such as CLAUDE.md to AGENTS.md, is removed with its target. */
export async function fileComponents(setup: SubjectFile[], folder: string): Promise<Component[]> {
  const targets = await linkTargets(setup, folder);
  const owners = setup.filter(({ path }) => !componentAt(targets.get(path) ?? ''));
  const found = new Map(
    owners.flatMap(({ path }) => componentAt(path) ?? []).map((part) => [part.name, part]),
  );

  return [...found.values()].map(({ name, kind }) => ({
    name,
    kind,
    removeFrom: (arm) =>
      without(arm, (path) => isWithin(path, name) || isWithin(targets.get(path) ?? '', name)),
  }));
}
