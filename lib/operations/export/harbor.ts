import { existsSync, readFileSync } from 'node:fs';
import { chmod, copyFile, mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import * as tar from 'tar';
import { copyFolder, removeFolder } from '../../base/folders.js';
import { InputError } from '../../base/input-error.js';
import { known } from '../../base/lists.js';
import { assayVersion, programPath } from '../../base/package-paths.js';
import { shellWord } from '../../base/shell.js';
import { displayPath } from '../../base/text-file.js';
import { shortListOf } from '../../base/wording.js';
import type { Item, LoadedItems } from '../../domain/item.js';
import type { RunOptions } from '../../domain/run-options.js';
import { DEFAULT_TIMEOUT_MS } from '../../engine/planner/draft.js';
import { selectItems } from '../../engine/planner/select-items.js';
import { ProjectFiles } from '../../runtime/environment/project-files.js';
import { cleanFiles } from '../../runtime/sandbox/clean-files.js';
import { OWN_PROGRAMS } from '../../runtime/sandbox/container/protocol.js';
import { CONFINED_FOLDERS, CONFINED_ROOT } from '../../runtime/sandbox/layout.js';
import { storeFiles, storeSnapshot } from '../../runtime/sandbox/snapshot.js';
import { refusalOf } from '../../sources/selection.js';
import { detectSource, sourceOf } from '../../sources/table.js';
import { taskKeySchema, type Check } from '../../sources/tasks/key.js';
import type { Project } from '../../storage/project/project.js';
import { treeFolder } from '../../storage/runs/trees.js';
import type { Exported } from './exported.js';
import { HarborImages, PACKAGES_ARCHIVE, WORKSPACE_ARCHIVE } from './harbor-image.js';

const BUILD_SECONDS = 1800;
/** Beside the check's own limit, for taking the agent's patch. */
const SPARE_SECONDS = 120;
const MARK = 'exported_by = "assay';

const SHIPPED = 'This project has no tasks of that tier, so these are the ones that come with Assay.';

const TEST_SCRIPT = `#!/bin/sh
cd ${CONFINED_FOLDERS.workspace} || exit
NODE_PATH=${CONFINED_ROOT}/node_modules exec ${OWN_PROGRAMS}/node /tests/verify.mjs
`;

interface Exporting {
  project: Project;
  loaded: LoadedItems;
  images: HarborImages;
}

interface CheckedTask {
  item: Item;
  check: Check;
  seconds: number;
}

async function writeScript(file: string, text: string): Promise<void> {
  await writeFile(file, text);
  await chmod(file, 0o755);
}

async function pack(folder: string, file: string): Promise<void> {
  const paths = (await readdir(folder)).sort().map((name) => `./${name}`);
  await tar.create({ cwd: folder, file, gzip: true, portable: true }, paths);
}

function settingsOf({ project, loaded }: Exporting, { item, seconds }: CheckedTask): string {
  const { defaults, environment: { limits = {} } = {} } = project.config;
  const timeoutMs = Math.max(defaults.timeoutMs ?? DEFAULT_TIMEOUT_MS, item.minTimeoutMs ?? 0);

  return stringify({
    schema_version: '1.4',
    metadata: {
      category: item.cls,
      title: item.label,
      set: loaded.source.name,
      exported_by: `assay ${assayVersion()}`,
    },
    agent: { timeout_sec: timeoutMs / 1000 },
    verifier: { timeout_sec: seconds + SPARE_SECONDS },
    environment: { build_timeout_sec: BUILD_SECONDS, memory_mb: limits.memoryMb, storage_mb: limits.diskMb },
  });
}

async function writeEnvironment(
  { project, loaded, images }: Exporting,
  { item, check }: CheckedTask,
  folder: string,
) {
  const subject = loaded.subjects[item.subject];
  const { files = [] } = subject ? await cleanFiles(project, subject, loaded.keyPaths) : {};
  const snapshot = await treeFolder(project, await storeSnapshot(project, files));
  const { text, copied } = await images.dockerfileFor({
    files: loaded.isForeign || files.length === 0 ? null : new ProjectFiles(snapshot, files),
    hasPackages: item.packages !== undefined,
    needsParser: Object.keys(check.inlineTests ?? {}).length > 0,
  });

  await copyFolder(await treeFolder(project, await storeFiles(project, copied)), folder);
  await writeFile(join(folder, 'Dockerfile'), text);
  await pack(snapshot, join(folder, WORKSPACE_ARCHIVE));
  if (item.packages) await pack(await treeFolder(project, item.packages), join(folder, PACKAGES_ARCHIVE));
}

async function writeTests(project: Project, { check, seconds }: CheckedTask, folder: string): Promise<void> {
  await mkdir(folder);
  await writeScript(join(folder, 'test.sh'), TEST_SCRIPT);
  await copyFile(programPath('harbor-verifier'), join(folder, 'verify.mjs'));
  await writeFile(
    join(folder, 'check.json'),
    `${JSON.stringify({ schema_version: 1, check, seconds }, null, 2)}\n`,
  );
  if (check.tree) await copyFolder(await treeFolder(project, check.tree), join(folder, 'checks'));
}

async function writeSolution(
  project: Project,
  { tree, deletes }: Check['solution'],
  folder: string,
): Promise<void> {
  const lines = [
    '#!/bin/sh',
    'set -e',
    `cd ${CONFINED_FOLDERS.workspace}`,
    ...deletes.map((path) => `rm -rf ${shellWord(`./${path}`)}`),
    ...(tree ? ['cp -RP /solution/files/. .'] : []),
  ];

  await mkdir(folder);
  await writeScript(join(folder, 'solve.sh'), `${lines.join('\n')}\n`);
  if (tree) await copyFolder(await treeFolder(project, tree), join(folder, 'files'));
}

async function writeTask(exporting: Exporting, task: CheckedTask, folder: string): Promise<void> {
  await removeFolder(folder);
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'task.toml'), settingsOf(exporting, task));
  await writeFile(join(folder, 'instruction.md'), `${task.item.prompt.trim()}\n`);

  await writeEnvironment(exporting, task, join(folder, 'environment'));
  await writeTests(exporting.project, task, join(folder, 'tests'));
  await writeSolution(exporting.project, task.check.solution, join(folder, 'solution'));
}

/** Only a folder that an earlier export made is replaced. */
function checkReplaceable(folder: string): void {
  const settings = join(folder, 'task.toml');
  if (!existsSync(folder) || (existsSync(settings) && readFileSync(settings, 'utf8').includes(MARK))) return;
  throw new InputError(
    `--out: ${displayPath(folder)} exists, and Assay did not write it. Move it, or give another folder.`,
  );
}

/** Writes each task of a set or tier that has a check, as a folder of Harbor's. */
export async function exportToHarbor(project: Project, options: RunOptions, out: string): Promise<Exported> {
  const loaded = selectItems(await detectSource(options, project).load(project, options), options);
  if (!sourceOf(loaded).traits.hasTaskSpecs)
    throw new InputError(
      `"${loaded.source.name}" is not a set of Assay's own tasks. Give one with --set, or give --tier.`,
    );

  const all = loaded.items.map((item) => ({ item, ...taskKeySchema.parse(item.key) }));
  const tasks = all.flatMap(({ check, ...task }) => (check ? { ...task, check } : []));
  const skipped = all.flatMap(({ item, check }) => (check ? [] : { id: item.id, reason: 'has no check' }));
  if (tasks.length === 0) throw refusalOf('No task can be exported.', skipped);

  const exporting = { project, loaded, images: new HarborImages(project, loaded.keyPaths) };
  for (const { item } of tasks) checkReplaceable(join(out, item.id));
  for (const task of tasks) await writeTask(exporting, task, join(out, task.item.id));

  const partial = tasks
    .filter(({ preset, testFirst, item }) => preset ?? testFirst ?? item.behaviours?.length)
    .map(({ item }) => item.id);
  const lost = `Only the check is exported for ${shortListOf(partial)}, and no rubric, behaviour or rule that tests come first.`;
  return {
    written: tasks.map(({ item }) => item.id),
    skipped,
    warnings: known([partial.length > 0 ? lost : null, loaded.isForeign ? SHIPPED : null]),
  };
}
