import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { uniq } from 'es-toolkit';
import { readDocument } from '../../../base/document.js';
import { InputError } from '../../../base/input-error.js';
import { objectOf, textOf } from '../../../base/json.js';
import { known } from '../../../base/lists.js';
import { isFolder, isWithin } from '../../../base/paths.js';
import { displayPath, readTextFile } from '../../../base/text-file.js';
import type { Item, LoadedItems, Tested } from '../../../domain/item.js';
import { storeFiles } from '../../../runtime/sandbox/snapshot.js';
import { listFolder } from '../../../runtime/sandbox/subject-files.js';
import { valueAt } from '../../../runtime/setup/config-file.js';
import { filesAt } from '../../../runtime/setup/home.js';
import { readPlugin } from '../../../runtime/setup/plugins.js';
import { SetupTree } from '../../../runtime/setup/tree.js';
import type { Project } from '../../../storage/project/project.js';
import { treeFolder } from '../../../storage/runs/trees.js';
import type { Unsupported } from '../../selection.js';
import { pathInside, sourceInfo } from '../cases.js';
import { filesReadBy, type CaseGrader, type CaseKey } from './case-schema.js';
import { findCases, readCase, type PluginCase } from './read-case.js';
import { readMocks } from './read-mocks.js';

const DEFAULT_TURNS = 10;
const EMPTY_SUBJECT = 'empty';

/** The tools that a case has only if it is granted them, each with the grants that bring it. */
const GRANTED_BY: Record<string, string[]> = {
  Bash: ['Bash'],
  Write: ['Write', 'Edit'],
  Edit: ['Write', 'Edit'],
  NotebookEdit: ['Write', 'Edit', 'NotebookEdit'],
  WebFetch: ['WebFetch'],
  WebSearch: ['WebSearch'],
};

function toolsNeededBy(grader: CaseGrader): string[] {
  if (grader.type === 'tool_used') return grader.min > 0 ? [grader.tool] : [];
  if (grader.type === 'tool_order') return [grader.before.tool, grader.after.tool];
  return grader.type === 'file_exists' && grader.exists ? ['Write'] : [];
}

function toolsAskedBy({ allowed_tools: allowed = [], graders }: PluginCase): string[] {
  return [...allowed, ...graders.flatMap(toolsNeededBy)];
}

/** As with `--allow-tools`, what one case asks for is granted to all. */
function withheldTools(cases: PluginCase[]): string[] {
  const names = cases.flatMap(toolsAskedBy).map((tool) => tool.replace(/\(.*/s, ''));
  return Object.entries(GRANTED_BY).flatMap(([tool, grants]) =>
    grants.some((grant) => names.includes(grant)) ? [] : tool,
  );
}

function unsupportedIn(plugin: string, each: PluginCase, byModel: string[]): string | undefined {
  const { context, plugins = [], folder, graders, unknownTypes } = each;
  const [other] = Object.entries(context).filter(
    ([key, value]) => key !== 'scaffold_script' && [value].flat().some(Boolean),
  );
  const files = known([
    context.scaffold_script,
    ...graders.map((grader) => (grader.type === 'baseline' ? grader.baseline_file : null)),
  ]);
  const missing = files.find((file) => !existsSync(pathInside(plugin, folder, file) ?? ''));
  const inGit = filesReadBy(each).some((path) => /^(\.\/)?\.git\//.test(path));

  if (other) return `needs context.${other[0]}`;
  if (unknownTypes[0]) return `has a grader of the unknown type "${unknownTypes[0]}"`;
  if (byModel[0]) return `needs a model to play the mock ${byModel[0]}`;
  if (plugins.some((path) => resolve(folder, path) !== plugin)) return 'needs another plugin';
  if (missing !== undefined) return `needs the file ${missing}, which is not in the plugin`;
  if (inGit) return 'grades a file in .git, which is not kept';
  if (toolsAskedBy(each).some((tool) => tool.startsWith('WebSearch'))) return 'needs WebSearch';
  return undefined;
}

/** The names of the servers that a plugin declares. */
async function serversOf(folder: string): Promise<string[]> {
  const tops = [
    '.claude-plugin',
    'plugin.json',
    ...readdirSync(folder).filter((name) => name.endsWith('.json')),
  ];
  const files = await Promise.all(uniq(tops).map((name) => filesAt(join(folder, name), `plugin/${name}`)));
  const request = {
    id: 'plugin',
    folder: 'plugin',
    agents: [],
    format: 'common' as const,
    place: { file: '' },
    removal: () => new Map(),
  };

  const { servers } = await readPlugin(await SetupTree.of(files.flat()), request);
  return servers.flatMap(({ config, at }) => Object.keys(objectOf(valueAt(config.value, at))));
}

async function withBaseline(grader: CaseGrader, folder: string): Promise<CaseGrader> {
  if (grader.type !== 'baseline') return grader;
  return { ...grader, baseline: await readTextFile(resolve(folder, grader.baseline_file)) };
}

async function storeScaffold(project: Project, { folder, context }: PluginCase, evals: string) {
  if (context.scaffold_script === undefined) return undefined;

  const script = resolve(folder, context.scaffold_script);
  // A script may copy from anywhere among the cases.
  const top = isWithin(script, evals) ? evals : dirname(script);
  const files = (await listFolder(top)).filter(({ path }) => !path.startsWith('results/'));
  return { tree: await storeFiles(project, files), script: relative(top, script) };
}

/** The `mocks` folder of each level, from `evals` down to a case's own. */
function mockFolders(evals: string, folder: string): string[] {
  const levels = relative(evals, folder).split('/');
  const above = levels.map((_name, depth) => join(evals, ...levels.slice(0, depth)));
  return [...above, folder].map((level) => join(level, 'mocks'));
}

async function readManifest(folder: string) {
  const file = ['.claude-plugin/plugin.json', 'plugin.json']
    .map((name) => join(folder, name))
    .find(existsSync);
  if (file === undefined)
    throw new InputError(
      `--plugin: there is no ${displayPath(join(folder, '.claude-plugin/plugin.json'))}. Give the plugin's folder.`,
    );

  const { name, experimental } = objectOf((await readDocument(file)).value);
  const evals = pathInside(folder, textOf(objectOf(experimental).evals) || 'evals') ?? '';
  const cases = isFolder(evals) ? findCases(evals) : [];
  if (cases.length > 0) return { name: textOf(name) || basename(folder), evals, cases };

  throw new InputError(
    `There is no case in ${displayPath(evals || join(folder, 'evals'))}. Add a folder with a prompt.md and graders, or test one of the plugin's skills with --skill, and --set for an evals.json.`,
  );
}

export async function loadPlugin(project: Project, given: string): Promise<LoadedItems> {
  const folder = isFolder(given) ? realpathSync(given) : resolve(given);
  const { name, evals, cases: folders } = await readManifest(folder);
  const servers = await serversOf(folder);
  const all: PluginCase[] = [];
  for (const path of folders) all.push(await readCase(path));

  const items: Item[] = [];
  const cases: PluginCase[] = [];
  const unsupported: Unsupported[] = [];
  for (const each of all) {
    const isNameShared = all.some((other) => other !== each && other.name === each.name);
    const id = isNameShared ? relative(evals, each.folder) : each.name;
    const { mocks, byModel } = await readMocks(mockFolders(evals, each.folder));

    const reason = unsupportedIn(folder, each, byModel);
    if (reason !== undefined) {
      unsupported.push({ id, reason });
      continue;
    }

    const key: CaseKey = {
      plugin: name,
      servers,
      graders: await Promise.all(each.graders.map((grader) => withBaseline(grader, each.folder))),
      scaffold: await storeScaffold(project, each, evals),
    };
    cases.push(each);
    items.push({
      id,
      cls: each.tags?.[0] ?? 'case',
      prompt: each.prompt,
      subject: EMPTY_SUBJECT,
      produces: 'patch',
      grader: 'plugin-case',
      key,
      evidence: [],
      maxTurns: each.max_turns ?? DEFAULT_TURNS,
      minTimeoutMs: each.timeout_seconds && each.timeout_seconds * 1000,
      systemPrompt: each.append_system_prompt,
      env: each.env,
      mocks,
    });
  }

  const tested: Tested = {
    kind: 'plugin',
    name,
    folder,
    isInProject: false,
    withheldTools: withheldTools(cases),
  };
  const runs = known(cases.map((each) => each.runs));
  const caveats = cases.some(({ model }) => model)
    ? ["A case's own model is not used: --models chooses it."]
    : [];
  return {
    source: sourceInfo(project, tested, items, unsupported, caveats),
    items,
    subjects: {
      [EMPTY_SUBJECT]: { kind: 'folder', folder: await treeFolder(project, await storeFiles(project, [])) },
    },
    leakProbes: [],
    keyPaths: [evals],
    isForeign: true,
    tested,
    defaults: runs.length === cases.length ? { reps: Math.max(...runs) } : undefined,
  };
}
