import { join } from 'node:path';
import { isEqual, memoize } from 'es-toolkit';
import { InputError, suggest } from '../../../base/input-error.js';
import { entryAt } from '../../../base/paths.js';
import { resolveCommit, workingPaths } from '../../../base/repository.js';
import { DESCRIPTIONS } from '../../../runtime/agents/setups.js';
import { cleanFiles, isLeftOut } from '../../../runtime/sandbox/clean-files.js';
import { modeOf, type SubjectFile } from '../../../runtime/sandbox/subject-files.js';
import type { Component } from '../../../runtime/setup/component.js';
import type { ArmSetup } from '../../../runtime/setup/given.js';
import { importedFromHome, installedPlugins, personalFiles } from '../../../runtime/setup/home.js';
import { readSetup, type Setup } from '../../../runtime/setup/read.js';
import { SetupTree } from '../../../runtime/setup/tree.js';
import type { Project } from '../../../storage/project/project.js';
import type { ResolvedArm } from '../arms.js';

/** Stands for the files on disk, where a commit is asked for. */
export const WORKING_TREE = 'working tree';

type ArmKind = Pick<ResolvedArm, 'native' | 'personal'>;

export type SetupArm = ResolvedArm & { setup: ArmSetup };

/** Several agents' files may each define a server of one name, and it goes from them all. */
export async function withoutComponent({ tree, components }: Setup, name: string): Promise<Setup> {
  const removals = await Promise.all(
    components.filter((each) => each.name === name).map(async (each) => [...(await each.removal())]),
  );
  return readSetup(await tree.edited(new Map(removals.flat())), DESCRIPTIONS);
}

/** The files on disk are not hashed, since only a few of them will be used. */
async function workingFiles(project: Project, keyPaths: string[]): Promise<SubjectFile[]> {
  const { root } = project;
  const isExcluded = isLeftOut(project, keyPaths);
  const paths = (await workingPaths(root)).filter((path) => !isExcluded(path));

  const onDisk = paths.flatMap((path) => {
    const file = join(root, path);
    const stats = entryAt(file);
    return stats && !stats.isDirectory() ? { path, mode: modeOf(stats), hash: '', from: { file } } : [];
  });
  const committed = await committedFiles(
    project,
    await resolveCommit(root, 'HEAD').catch(() => null),
    keyPaths,
  );
  return [...onDisk, ...committed.filter(({ from }) => 'repository' in from && from.repository !== root)];
}

async function committedFiles(
  project: Project,
  commit: string | null,
  keyPaths: string[],
): Promise<SubjectFile[]> {
  return commit === null ? [] : (await cleanFiles(project, { kind: 'commit', commit }, keyPaths)).files;
}

/** Reads the set-ups of a run's arms, less the components that are skipped. */
export class SetupReader {
  private readonly skip: string[];
  private readonly known = new Set<string>();

  private readonly inRepository = memoize(async (revision: string | null) => {
    const { project, keyPaths } = this;
    const files = await (revision === WORKING_TREE
      ? workingFiles(project, keyPaths)
      : committedFiles(project, revision, keyPaths));
    return readSetup(await SetupTree.of(files), DESCRIPTIONS);
  });

  constructor(
    private readonly project: Project,
    private readonly keyPaths: string[],
    /** From `--skip`. */
    private readonly asked: string[] = [],
  ) {
    this.skip = [...asked, ...(project.config.skip ?? [])];
  }

  /**
   * `revision` is a commit or `WORKING_TREE`. Null gives an empty set-up. A skipped hook goes by its number in the
   * revision `namedAsIn`.
   */
  async read(revision: string | null, arm: ArmKind, namedAsIn = revision): Promise<ArmSetup> {
    const own = await this.inRepository(revision);
    const whole = arm.native ? await this.withHome(own, arm) : own;
    const setup = await this.lessSkipped(
      whole,
      namedAsIn === revision ? [] : (await this.inRepository(namedAsIn)).components,
    );
    return {
      ...setup,
      exact: revision === WORKING_TREE ? setup.components.flatMap(({ borrowed }) => borrowed) : [],
    };
  }

  /** Gives a revision's set-up to each arm that has a use for one. */
  async giveTo(arms: ResolvedArm[], revision: string | null): Promise<ResolvedArm[]> {
    const given: ResolvedArm[] = [];
    for (const arm of arms) {
      const usesSetup = arm.instructions === true || arm.inject !== undefined;
      given.push(usesSetup ? { ...arm, setup: await this.read(revision, arm) } : arm);
    }
    return given;
  }

  /** Throws for a name in `--skip` that no set-up had. The configuration may name what only another revision has. */
  checkSkipped(): void {
    const unknown = this.asked.find((name) => !this.known.has(name));
    if (unknown === undefined) return;
    throw new InputError(
      `--skip: no arm has "${unknown}".\n${suggest(unknown, [...this.known], 'components and kinds')}`,
    );
  }

  private async withHome(own: Setup, { personal }: ArmKind): Promise<Setup> {
    const { root } = this.project;
    const { env } = process;
    let setup = own;

    const add = async (files: SubjectFile[]) => {
      if (files.length > 0) setup = await readSetup(await setup.tree.with(files), DESCRIPTIONS);
      return files.length > 0;
    };

    const personalPaths = Object.values(DESCRIPTIONS).flatMap((each) => each.personal);
    if (personal) await add(await personalFiles(root, personalPaths, env));
    await add(await installedPlugins(setup, root, env));

    // An imported file may import others.
    let mayImportMore = personal;
    while (mayImportMore) mayImportMore = await add(await importedFromHome(setup, env));
    return setup;
  }

  /** Components are removed last first, because removing a hook renumbers those after it. */
  private async lessSkipped(whole: Setup, others: Component[]): Promise<Setup> {
    let setup = whole;

    for (const { name, kind } of whole.components) this.known.add(name).add(kind);
    for (const { name, kind, hook, definition } of whole.components.toReversed()) {
      const twin = hook && others.find((other) => isEqual(other.definition, definition));
      if (this.skip.includes(twin?.name ?? name) || this.skip.includes(kind))
        setup = await withoutComponent(setup, name);
    }
    return setup;
  }
}
