import { contentKey } from '../../../base/hash.js';
import { InputError, suggest } from '../../../base/input-error.js';
import { resolveCommit } from '../../../base/repository.js';
import { shortListOf } from '../../../base/wording.js';
import type { LoadedItems, Subject } from '../../../domain/item.js';
import { componentSchema } from '../../../domain/plan.js';
import { armFiles, cleanFiles } from '../../../runtime/sandbox/arm-files.js';
import { isSetupFile } from '../../../runtime/sandbox/exclusions.js';
import { hashFiles, storeFiles } from '../../../runtime/sandbox/snapshot.js';
import type { Project } from '../../../storage/project/project.js';
import { treeFolder } from '../../../storage/runs/trees.js';
import type { ResolvedArm } from '../arms.js';
import type { Component, SetupArm } from './component.js';
import { fileComponents } from './files.js';
import { hookComponents } from './hooks.js';
import { serverComponents, withProjectServers } from './servers.js';

const WHOLE_ARM = 'whole';

interface Request {
  project: Project;
  loaded: LoadedItems;
  commit: string | null;
  /** Names or kinds of component; all of them when undefined. */
  components: string[] | undefined;
}

function choose(found: Component[], asked: string[] | undefined): Component[] {
  const known = [...new Set([...found.map(({ name }) => name), ...found.map(({ kind }) => kind)])];
  const unknown = asked?.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new InputError(
      `--components: unknown component "${unknown}".\n${suggest(unknown, known, 'components and kinds')}`,
    );
  }
  return found.filter(({ name, kind }) => !asked || asked.includes(name) || asked.includes(kind));
}

/**
 * A hash of the set-up that an arm's agents really receive. Removing a component may not change it, because a task's
 * fixture gets no nested set-up files, and an overlay can replace a file.
 */
async function effectOf(project: Project, arm: SetupArm, subjects: Subject[]): Promise<string> {
  const given = subjects.map((subject) => armFiles(project, { ...arm, inject: undefined }, subject, [], []));
  return contentKey([(await Promise.all(given)).map(({ files }) => hashFiles(files)), arm.tools, arm.inject]);
}

/** One arm with the whole set-up, and one without each component. All are derived from the arm `template`. */
export async function ablationArms(request: Request, template: ResolvedArm) {
  const { project, loaded, components: asked } = request;
  const repository: Subject = {
    kind: 'commit',
    commit: request.commit ?? (await resolveCommit(project.root, 'HEAD')),
  };
  const setup = (await cleanFiles(project, repository, loaded.keyPaths)).files.filter(({ path }) =>
    isSetupFile(path),
  );
  const folder = await treeFolder(project, await storeFiles(project, setup));

  const base = { ...template, id: WHOLE_ARM, label: 'The whole set-up', instructions: true, setup };
  const whole = await withProjectServers(
    base,
    folder,
    (name) => !asked || asked.includes(name) || asked.includes('mcp'),
  );
  const found = [
    ...(await fileComponents(setup, folder)),
    ...(await hookComponents(project, setup, folder)),
    ...serverComponents(whole),
  ];

  const subjects = loaded.items.map(({ subject }) => loaded.subjects[subject] ?? repository);
  const oneOfEachKind = [...new Map(subjects.map((subject) => [subject.kind, subject])).values()];
  const wholeEffect = await effectOf(project, whole, oneOfEachKind);
  const arms: ResolvedArm[] = [whole];
  const unseen: string[] = [];

  for (const component of choose(found, asked)) {
    const arm = await component.removeFrom(whole);
    const { name } = component;
    if ((await effectOf(project, arm, oneOfEachKind)) === wholeEffect) unseen.push(name);
    else
      arms.push({
        ...arm,
        id: `without-${name}`,
        label: `Without ${name}`,
        lacks: componentSchema.parse(component),
      });
  }

  const warnings =
    unseen.length > 0
      ? [`No item's agent would be given ${shortListOf(unseen)}, so that is not tested.`]
      : [];
  if (arms.length > 1) return { arms, warnings };

  throw new InputError(
    unseen.length > 0
      ? `There is nothing to take away: no item's agent would be given ${shortListOf(unseen)}. Use items about the repository itself.`
      : 'There is nothing to take away: the commit has no instruction file, skill, hook or MCP server. Commit your set-up first.',
  );
}
