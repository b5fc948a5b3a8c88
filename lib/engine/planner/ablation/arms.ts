import { compact } from 'es-toolkit';
import { InputError, listOf, suggest } from '../../../base/input-error.js';
import { groupBy } from '../../../base/lists.js';
import { shortListOf } from '../../../base/wording.js';
import { isTask } from '../../../domain/item.js';
import { componentSchema, type SetupComponent } from '../../../domain/setup.js';
import { DESCRIPTIONS } from '../../../runtime/agents/setups.js';
import { globMatcher } from '../../../runtime/sandbox/exclusions.js';
import type { Component } from '../../../runtime/setup/component.js';
import { readSetup } from '../../../runtime/setup/read.js';
import { WHOLE_ARM, type ResolvedArm } from '../arms.js';
import type { Choice, Derivation } from '../choice.js';
import { agentNames } from '../groups.js';
import { canAffect, describedAgents, effectOf, isWithheld } from '../setup/reach.js';
import { withoutComponent, type SetupArm } from '../setup/reader.js';
import { sectionsOf } from './sections.js';
import { grantedServers, withoutServer, withProjectServers } from './servers.js';

/** These are tested only when they are asked for. */
const SIDE_KINDS: SetupComponent['kind'][] = ['document', 'file', 'settings'];

/** A component, and the arm that is without it. */
interface Part extends SetupComponent {
  isLoaded: boolean;
  /** Only a native arm would load it. */
  isWithheld: boolean;
  removed(): Promise<SetupArm>;
}

async function without(arm: SetupArm, name: string): Promise<SetupArm> {
  const { tree } = arm.setup;
  const rest = await withoutComponent(arm.setup, name);
  const gone = [...tree.files.keys()].filter((path) => !rest.tree.files.has(path));
  const matches = (glob: string, paths: Iterable<string>) => [...paths].some(globMatcher([glob]));

  // Drop the `inject` globs that matched only removed files, since a glob that matches nothing is an error.
  const inject = arm.inject?.filter((glob) => matches(glob, rest.tree.files.keys()) || !matches(glob, gone));
  return { ...arm, setup: { ...rest, exact: gone }, inject };
}

function partsOf(whole: SetupArm, agents: string[]): Part[] {
  const granted = grantedServers(whole);
  const ofSetup = whole.setup.components.filter(({ name }) => !granted.has(name));
  const isLoaded = (component: Component) =>
    agents.some((agent) => canAffect(component, whole, agent)) &&
    (component.kind !== 'mcp' || whole.native === true);

  return [
    ...[...groupBy(ofSetup, ({ name }) => name)].map(([name, versions]) => ({
      ...componentSchema.parse(versions[0]),
      isLoaded: versions.some(isLoaded),
      isWithheld: versions.some((component) => agents.some((agent) => isWithheld(component, whole, agent))),
      removed: () => without(whole, name),
    })),
    ...[...granted].map(([name, server]) => ({
      name,
      kind: 'mcp' as const,
      isLoaded: true,
      isWithheld: false,
      removed: () => Promise.resolve(withoutServer(whole, server)),
    })),
  ];
}

/** The sections of the instruction files that the agents load. */
async function sectionParts(whole: SetupArm, agents: string[]): Promise<Part[]> {
  const { tree, components } = whole.setup;
  const files = components.filter(
    (each) => each.kind === 'instructions' && agents.some((agent) => canAffect(each, whole, agent)),
  );

  const parts = files.map(async (component) =>
    (await sectionsOf(tree, component)).map(({ rest, ...section }): Part => {
      const { file } = component.place;
      const removed = async () => {
        const setup = await readSetup(await tree.edited(new Map([[file, rest]])), DESCRIPTIONS);
        return { ...whole, setup: { ...setup, exact: [file] } };
      };
      return { ...section, kind: 'section', isLoaded: true, isWithheld: false, removed };
    }),
  );
  return (await Promise.all(parts)).flat();
}

/** `asked` holds names or kinds. */
function choose(found: Part[], asked: string[] | undefined): Part[] {
  const known = [...new Set([...found.map(({ name }) => name), ...found.map(({ kind }) => kind)])];
  const unknown = asked?.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new InputError(
      `--components: unknown component "${unknown}".\n${suggest(unknown, known, 'components and kinds')}`,
    );
  }
  return found.filter(({ name, kind }) =>
    asked ? asked.includes(name) || asked.includes(kind) : !SIDE_KINDS.includes(kind),
  );
}

async function wholeArm(
  { loaded, options: { components: asked }, reader }: Derivation,
  template: ResolvedArm,
  commit: string,
): Promise<SetupArm> {
  const setup = await reader.read(commit, template);
  const unreadable = setup.unreadable.find(({ agents }) => agents.length > 0);
  if (unreadable) throw unreadable.error;

  const arm = { ...template, id: WHOLE_ARM, label: 'The whole set-up', instructions: true, setup };
  const isWanted = (name: string) => !asked || asked.includes(name) || asked.includes('mcp');
  const editsFiles = loaded.items.some(isTask);
  return arm.native ? arm : withProjectServers(arm, isWanted, editsFiles);
}

const named = (parts: Part[]) => shortListOf(parts.map(({ name }) => name));

/** One arm with the whole set-up, and one without each component. All are derived from the arm `template`. */
export async function ablationArms(
  derivation: Derivation,
  template: ResolvedArm,
  commit: string,
): Promise<Choice> {
  const { project, loaded, options } = derivation;
  const whole = await wholeArm(derivation, template, commit);
  const described = describedAgents(project, template, options);
  const sections = options.components ? await sectionParts(whole, described) : [];
  const parts = choose([...partsOf(whole, described), ...sections], options.components);
  const wholeEffect = await effectOf(project, whole, loaded);

  const arms: ResolvedArm[] = [whole];
  const unseen: Part[] = [];
  for (const part of parts.filter(({ isLoaded }) => isLoaded)) {
    const arm = await part.removed();
    const lacks = componentSchema.parse(part);

    if ((await effectOf(project, arm, loaded)) === wholeEffect) unseen.push(part);
    else arms.push({ ...arm, id: `without-${part.name}`, label: `Without ${part.name}`, lacks });
  }

  const unloaded = parts.filter(({ isLoaded }) => !isLoaded);
  const withheld = unloaded.filter((part) => part.isWithheld);
  const warnings = [
    unseen.length > 0 && `No item's agent would be given ${named(unseen)}, so that is not tested.`,
    withheld.length > 0 &&
      `The arm "${template.id}" does not give the agent ${named(withheld)}. Test that with --arms native.`,
  ];
  const choice = {
    arms,
    reference: WHOLE_ARM,
    neverLoaded: unloaded.map((part) => componentSchema.parse(part)),
    warnings: compact(warnings),
  };
  if (arms.length > 1) return choice;

  const agents = listOf(agentNames(project, template, options));
  if (unloaded.length > 0)
    return {
      ...choice,
      noEffect: `No component can affect the agent: ${named(unloaded)} ${unloaded.length > 1 ? 'are' : 'is'} never loaded by ${agents} in the arm "${template.id}".`,
    };
  throw new InputError(
    unseen.length > 0
      ? `There is nothing to take away: no item's agent would be given ${named(unseen)}. Use items about the repository itself.`
      : 'There is nothing to take away: the commit has no instruction file, skill, hook or MCP server. Commit your set-up first.',
  );
}
