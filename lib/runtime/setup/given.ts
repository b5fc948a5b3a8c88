import { sha256 } from '../../base/hash.js';
import { objectOf } from '../../base/json.js';
import { HOME } from '../../domain/setup.js';
import { isSetupFile } from '../sandbox/exclusions.js';
import type { SubjectFile } from '../sandbox/subject-files.js';
import type { Component, Edits } from './component.js';
import { ConfigFile, valueAt } from './config-file.js';
import { tracedCommand } from './hooks.js';
import type { Setup } from './read.js';
import { SERVER_FORMATS } from './server-formats.js';
import { hideTokens, tokensInValue } from './tokens.js';
import type { SetupTree } from './tree.js';

/** The script in an agent's home that connects its standard streams to a server, through the gateway. */
export const CONNECT_SCRIPT = '.assay-server';

/** A set-up as one arm has it. */
export interface ArmSetup extends Setup {
  /** Paths under test. The arm has its own tree's file there, or none, whatever the subject has. */
  exact: string[];
  /** For each component that differs from the other arm's: that arm's version. */
  changed?: Map<Component, Component | undefined>;
  /** The hooks that are to note their runs. */
  traced?: Component[];
}

export interface GivenFile extends SubjectFile {
  /** The subject's own file at this path is taken instead, if it has one. */
  yields: boolean;
  /** It is also given to a subject that is not the project, such as a task's fixture. */
  fitsFixture: boolean;
  /** It is given only if the subject lacks the file at this path. */
  unless?: string;
}

/** The files of an arm's set-up, ready for snapshots. */
export interface GivenSetup {
  files: GivenFile[];
  /** The subject's files at these paths are left out. */
  absent: string[];
  /** For the agent's home, by their paths within it. */
  home: SubjectFile[];
}

const isAtTop = (path: string) => isSetupFile(path.split('/')[0] ?? '') || path.startsWith('.github/');

/** Hides each server's tokens. In a native arm its entry also leads to the gateway, since Assay starts the server. */
async function serverEdits({ tree, servers, unreadable }: Setup, isNative: boolean): Promise<Edits> {
  const edits: Edits = new Map();
  const textAt = async (file: string) => edits.get(file) ?? (await tree.text(file));

  for (const { component, file, at, format, tokens } of servers) {
    const { server } = component;
    if (isNative && server?.agents?.length) {
      const config = new ConfigFile(file, await textAt(file));
      const argv = ['sh', '-c', `exec sh ~/${CONNECT_SCRIPT} ${server.id}`];
      const entry = SERVER_FORMATS[format].withCommand(objectOf(valueAt(config.value, at)), argv);
      edits.set(file, config.withValue(at, entry));
    }
    if (tokens.length > 0) edits.set(file, hideTokens(await textAt(file), tokens));
  }

  for (const { file } of unreadable) {
    const text = await textAt(file);
    const pairs = [...text.matchAll(/([\w-]+)"?\s*[:=]\s*"([^"\n]+)"/g)];
    const tokens = pairs.flatMap(([, name = '', value = '']) => tokensInValue(value, name, false));
    edits.set(file, hideTokens(text, tokens));
  }
  return edits;
}

async function hookEdits(tree: SetupTree, traced: Component[]): Promise<Edits> {
  const edits: Edits = new Map();

  for (const hook of traced) {
    const { file } = hook.place;
    const config = new ConfigFile(file, edits.get(file) ?? (await tree.text(file)));
    if (hook.commandAt) edits.set(file, config.withValue(hook.commandAt, tracedCommand(hook)));
  }
  return edits;
}

type Placement = Omit<GivenFile, keyof SubjectFile>;

/** How each file of a set-up is combined with a subject's files. A linked document comes only from the subject. */
function placements({ components, exact, tree, settingsPaths }: ArmSetup): Map<string, Placement> {
  const placed = new Map<string, Placement>();
  const place = (path: string, yields: boolean, fitsFixture: boolean, unless?: string) => {
    const earlier = placed.get(path);
    placed.set(path, {
      yields: yields && (earlier?.yields ?? true),
      fitsFixture: fitsFixture || (earlier?.fitsFixture ?? false),
      unless: earlier ? undefined : unless,
    });
  };

  for (const path of [...tree.files.keys()].filter(isSetupFile)) place(path, false, isAtTop(path));
  for (const path of settingsPaths.filter((each) => !isSetupFile(each))) place(path, false, true);

  for (const { kind, name, paths, borrowed, place: at, loads, pluginFolder } of components) {
    const fits =
      [name, at.file].some(isAtTop) || Object.values(loads).includes('always') || pluginFolder !== undefined;
    const script = kind === 'hook' || kind === 'mcp' ? borrowed[0] : undefined;

    for (const path of paths) place(path, false, fits);
    for (const path of borrowed) {
      if (exact.includes(path)) place(path, true, fits || kind === 'document');
      else if (kind !== 'document') place(path, true, fits, script);
    }
  }
  for (const path of exact.filter((each) => !placed.has(each))) place(path, true, false);
  return placed;
}

export async function giveSetup(setup: ArmSetup, isNative: boolean): Promise<GivenSetup> {
  const served = await setup.tree.edited(await serverEdits(setup, isNative));
  const tree = setup.traced ? await served.edited(await hookEdits(served, setup.traced)) : served;
  const files: GivenFile[] = [];
  const home: SubjectFile[] = [];

  for (const [path, placement] of placements(setup)) {
    const listed = tree.files.get(path);
    if (!listed) continue;

    const file = { ...listed, hash: listed.hash || sha256(await tree.bytes(path)) };
    if (path.startsWith(HOME)) home.push({ ...file, path: path.slice(HOME.length) });
    else files.push({ ...file, ...placement });
  }
  return { files, home, absent: setup.exact };
}
