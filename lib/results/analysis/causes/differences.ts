/** What two groups were given differently, and how often their agents met it. */
import { difference, isEqual, uniq, uniqBy } from 'es-toolkit';
import { known } from '../../../base/lists.js';
import { counted, shortListOf } from '../../../base/wording.js';
import type { PlannedArm } from '../../../domain/plan.js';
import type { Row } from '../../../domain/row.js';
import type { SetupChange, SetupComponent } from '../../../domain/setup.js';
import { TAG } from '../cell-tags.js';
import { watchedName } from '../setup-reach.js';
import { cellsWith, observation, ofCells, type Observation, type Side, type Sides } from './cause.js';

/** A component or a tool that only `side` has, or has in another version. */
export interface Difference {
  name: string;
  kind: SetupComponent['kind'] | 'tool';
  side: Side;
  isEdited: boolean;
}

const MOST_SPELLED_OUT = 4;
/** These act without being shown to the model, so not being seen says nothing of them. */
const SILENT: Difference['kind'][] = ['hook', 'settings', 'file'];

const armOf = ({ plan, arm }: Side): Partial<PlannedArm> => plan.arms[arm] ?? {};

function componentChanges({ a, b }: Sides): SetupChange[] {
  const { lacks, components: own = [] } = armOf(a);
  if (a.plan === b.plan && a.arm === b.arm) return [];
  if (a.plan === b.plan && lacks) return [{ ...lacks, how: 'removed' }];
  if (a.plan === b.plan && a.plan.changes) return a.plan.changes;

  const theirs = armOf(b).components ?? [];
  const changed = own.flatMap((each): SetupChange | [] => {
    const other = theirs.find(({ name }) => name === each.name);
    const isSame = other && isEqual([other.marks, other.detail], [each.marks, each.detail]);
    return isSame ? [] : { ...each, how: other ? 'edited' : 'added' };
  });
  const removed = theirs.filter(({ name }) => !own.some((each) => each.name === name));
  return [...changed, ...removed.map((each) => ({ ...each, how: 'removed' as const }))];
}

export function differencesBetween(sides: Sides): Difference[] {
  const { a, b } = sides;
  const components = componentChanges(sides).map(({ name, kind, how }) => ({
    name,
    kind,
    side: how === 'removed' ? b : a,
    isEdited: how === 'edited',
  }));
  // A native arm has every tool of its agent, whatever it lists.
  const toolsOnlyOf = (side: Side, other: Side) =>
    difference(armOf(side).tools ?? [], armOf(other).tools ?? [])
      .filter((name) => !armOf(other).native || name.startsWith('mcp__'))
      .map((name) => ({ name, kind: 'tool' as const, side, isEdited: false }));

  return uniqBy([...components, ...toolsOnlyOf(a, b), ...toolsOnlyOf(b, a)], ({ name }) => name);
}

/** How a server may be spelt in its tools' names. That of a plugin, `mcp:team:index`, may be `plugin_team_index`. */
function serverNames(component: string): string[] {
  const parts = component.split(':').slice(1);
  const names = parts.length > 1 ? [['plugin', ...parts].join('_'), ...parts.slice(-1)] : parts;
  return [...names, ...names.map((name) => name.replace(/[^\w-]/g, '_'))];
}

/** Whether a difference is this tool, or the server or wildcard that gives it. */
export function givesTool({ name, kind }: Difference, tool: string): boolean {
  if (kind === 'mcp') return serverNames(name).some((server) => tool.startsWith(`mcp__${server}__`));
  if (kind !== 'tool') return false;
  return name.endsWith('*') ? tool.startsWith(name.slice(0, -1)) : tool === name;
}

/** How often a difference was met. `rows` is null when that cannot be told. */
interface Use {
  text: string;
  rows: Row[] | null;
  tag?: string;
}

function someOrNone(rows: Row[], side: Side): string {
  return rows.length > 0 ? ofCells(rows, side) : `none of ${counted(side.cells.length, 'cell')}`;
}

function useOfTools(each: Difference): Use {
  const { side } = each;
  const ownCalls = (row: Row) => row.tools_executed?.filter((tool) => givesTool(each, tool)) ?? [];
  const rows = side.cells.filter((row) => ownCalls(row).length > 0);
  const [first, ...others] = uniq(rows.flatMap(ownCalls));

  return {
    text: `it was called in ${someOrNone(rows, side)}`,
    rows: side.cells.some((row) => row.tools_executed) ? rows : null,
    tag: first !== undefined && others.length === 0 ? TAG.called(first) : undefined,
  };
}

function useOfSkill({ name, side }: Difference, seen: Row[]): Use | null {
  const offered = armOf(side).components?.find((each) => each.name === name)?.offers;
  const skill = offered?.find(({ kind }) => kind === 'skill')?.name;
  if (skill === undefined || !side.cells.some((row) => row.skills_used)) return null;

  const tag = TAG.loaded(skill);
  const rows = cellsWith(side, tag);
  const text =
    rows.length > 0
      ? `the agent loaded it in ${ofCells(rows, side)}`
      : `it was never loaded, though the model was told of it in ${ofCells(seen, side)}`;
  return { text, rows, tag };
}

function verbFor(kind: Difference['kind'], isSeen: boolean): string {
  if (kind === 'hook') return 'it ran in';
  return kind === 'skill' && !isSeen
    ? 'it was never loaded: the model was told of it in'
    : 'the model saw it in';
}

function useOf(each: Difference): Use {
  const { name, kind, side, isEdited } = each;
  if (kind === 'tool' || kind === 'mcp') return useOfTools(each);

  const tag = TAG.saw(watchedName({ name, kind }));
  const rows = cellsWith(side, tag);
  const isSeen = rows.length > 0;
  const ofSkill = kind === 'skill' && isSeen && useOfSkill(each, rows);
  if (ofSkill) return ofSkill;

  if (isEdited && isSeen && side.cells.every((row) => row.change_seen === false))
    return { text: `the model saw the edit in ${someOrNone([], side)}`, rows: [], tag: TAG.sawChange };

  const isKnown = isSeen || (!SILENT.includes(kind) && side.cells.some((row) => row.components_seen));
  return { text: `${verbFor(kind, isSeen)} ${someOrNone(rows, side)}`, rows: isKnown ? rows : null, tag };
}

function describe(each: Difference, { text, rows }: Use, { a, b }: Sides): string {
  const { name, kind, side, isEdited } = each;
  const other = side === a ? b : a;
  const what = isEdited
    ? `Against ${other.name}, ${side.name} has another version of ${name}`
    : `Unlike ${other.name}, ${side.name} has ${kind === 'skill' ? 'the skill ' : ''}${name}`;
  return `${what}${rows ? `, and ${text}` : ''}.`;
}

function otherSettings({ a, b }: Sides): Observation[] {
  const settingsOf = (side: Side) => ({
    agent: side.agent,
    model: side.model,
    effort: armOf(side).effort ?? 'the default',
  });
  const [own, theirs] = [settingsOf(a), settingsOf(b)];

  return (['agent', 'model', 'effort'] as const)
    .filter((name) => own[name] !== theirs[name])
    .map((name) =>
      observation('setup', `The ${name} differs: ${own[name]} against ${theirs[name]}.`, [], {
        group: a.name,
      }),
    );
}

/** When nothing that a group was given in addition was ever used, that likely explains the result, and is named early. */
export function setupObservations(sides: Sides, differences: Difference[]): Observation[] {
  const uses = differences.map((each) => ({ each, use: useOf(each) }));
  const given = uses.filter(({ each }) => each.side === sides.a);
  const tested = given.length > 0 ? given : uses;
  const isAllUnused = tested.every(({ use }) => use.rows?.length === 0);

  const spelled = uses.slice(0, MOST_SPELLED_OUT).map((entry) => {
    const { each, use } = entry;
    const { name: group, cells } = each.side;
    const kind = isAllUnused && tested.includes(entry) ? 'unused' : 'setup';
    const text = describe(each, use, sides);
    return use.rows?.length
      ? observation(kind, text, use.rows, { group, tag: use.tag })
      : observation(kind, text, cells, { group });
  });
  const rest = differences.slice(MOST_SPELLED_OUT).map(({ name }) => name);

  return known([
    ...spelled,
    rest.length > 0
      ? observation(
          'setup',
          `The set-ups of ${sides.a.name} and ${sides.b.name} also differ in ${shortListOf(rest)}.`,
          [],
          { group: sides.a.name },
        )
      : null,
    ...otherSettings(sides),
  ]);
}

/** A sentence that names the differences of these kinds, or nothing. */
export function differingIn(differences: Difference[], kinds: Difference['kind'][]): string {
  const names = differences.filter(({ kind }) => kinds.includes(kind)).map(({ name }) => name);
  return names.length > 0 ? ` The set-ups differ in ${shortListOf(names)}.` : '';
}
