import { parse, relative } from 'node:path';
import { once } from 'es-toolkit';
import { isObject, parseJson } from '../../base/json.js';
import { counted, shortListOf } from '../../base/wording.js';
import type { Item, LoadedItems, Subject } from '../../domain/item.js';
import type { RunOptions } from '../../domain/run-options.js';
import { pulledImage } from '../../runtime/environment/images/build.js';
import { findEngine, ImageUnavailable } from '../../runtime/sandbox/container/engine.js';
import { changesIn, linesChanged } from '../../runtime/sandbox/patch-changes.js';
import { storeFiles } from '../../runtime/sandbox/snapshot.js';
import { textFile } from '../../runtime/sandbox/subject-files.js';
import type { Project } from '../../storage/project/project.js';
import { locate, readChosen, type Unsupported } from '../selection.js';
import type { OnNote } from '../source.js';
import { commitOf } from './clones.js';
import { SCRIPT_FILE, SOLUTION_FILE, TESTS_FILE, type SweKey } from './key.js';
import { readRows, type SweRow } from './rows.js';
import { formatOf, pathsIn, PYTHON_OF_IMAGES, scriptOf } from './script.js';

interface LoadedRow {
  item: Item;
  subject: Subject;
}

const withLineEnd = (patch: string) => patch.replace(/([^\n])$/, '$1\n');

function hasAssets({ image_assets: assets }: SweRow): boolean {
  const value = typeof assets === 'string' ? parseJson(assets) : assets;
  return isObject(value) && Object.values(value).flat().some(Boolean);
}

class RowLoader {
  /** Why rows' own images are not used. */
  readonly imageFaults = new Set<string>();
  private readonly engine = once(() => findEngine(this.project.config.sandbox.engine));

  constructor(
    private readonly project: Project,
    private readonly options: RunOptions,
    private readonly onNote: OnNote | undefined,
  ) {}

  async load(row: SweRow): Promise<LoadedRow | Unsupported> {
    const { project, options } = this;
    const { id, patch, test_patch: tests } = row;
    const format = formatOf(row);
    const parser = row.log_parser ?? row.install_config?.log_parser;
    if (hasAssets(row)) return { id, reason: 'needs pictures (image_assets)' };
    if (!format)
      return { id, reason: parser ? `needs the log parser ${parser}` : 'names no log_parser for its tests' };

    const image = await this.imageOf(row);
    const script = scriptOf(row, format, image !== undefined);
    if (script === undefined) return { id, reason: 'has no eval_script to run its tests with' };

    const files = {
      [SOLUTION_FILE]: withLineEnd(patch),
      [TESTS_FILE]: withLineEnd(tests),
      [SCRIPT_FILE]: script,
    };
    const key: SweKey = {
      tree: await storeFiles(
        project,
        Object.entries(files).map(([name, text]) => textFile(name, text)),
      ),
      testFiles: pathsIn(tests),
      format,
      failToPass: row.FAIL_TO_PASS,
      passToPass: row.PASS_TO_PASS,
      isFailOnly: row.eval_type === 'fail_only',
      solutionFiles: pathsIn(patch),
    };

    const subject: Subject = image
      ? {
          kind: 'image',
          name: image,
          image,
          env: { PATH: PYTHON_OF_IMAGES },
          hasOpenNetwork: false,
          limits: project.config.environment?.limits ?? {},
        }
      : await commitOf(project, row, options.data && locate(project, options.data), this.onNote);
    const item: Item = {
      id,
      cls: row.repo,
      prompt: `Resolve this issue by changing the repository in the working folder.\n\n${row.problem_statement}`,
      subject: `row:${id}`,
      produces: 'patch',
      grader: 'swebench',
      key,
      evidence: [],
      solutionLines: linesChanged(changesIn(Buffer.from(patch))) || undefined,
    };
    return { item, subject };
  }

  /** The row's own image, if it names one that can be had. */
  private async imageOf({ image, docker_image: other }: SweRow): Promise<string | undefined> {
    const name = image ?? other;
    if (name === undefined || this.options.sandbox === false) return undefined;

    const found = await this.engine();
    try {
      if ('problem' in found) throw new ImageUnavailable(found.problem);
      await pulledImage({ ...found, onNote: this.onNote }, name, '');
      return name;
    } catch (error) {
      if (!(error instanceof ImageUnavailable)) throw error;
      this.imageFaults.add(error.message.split('\n')[0]?.trim() ?? '');
      return undefined;
    }
  }
}

function environmentCaveats(rows: LoadedRow[], [fault]: Set<string>): string[] {
  const detected = rows.filter(({ subject }) => subject.kind !== 'image').map(({ item }) => item.id);
  if (detected.length === 0) return [];

  const which =
    detected.length === rows.length
      ? 'The rows run'
      : `Of ${counted(rows.length, 'row')}, ${shortListOf(detected)} run`;
  return [
    `${which} in an environment that Assay detected, which is not the benchmark's own, so scores cannot be compared with published ones. ${fault ?? ''}`.trim(),
  ];
}

export async function loadRows(
  project: Project,
  file: string,
  options: RunOptions,
  onNote?: OnNote,
): Promise<LoadedItems> {
  const { rows, warnings } = await readRows(file);
  const loader = new RowLoader(project, options, onNote);
  const { chosen, unsupported, caveats } = await readChosen<SweRow, LoadedRow>(rows, options, 'row', (row) =>
    loader.load(row),
  );

  return {
    source: {
      kind: 'swebench',
      name: parse(file).name,
      file: relative(project.root, file),
      caveats: [],
      details: { unsupported },
    },
    items: chosen.map(({ item }) => item),
    subjects: Object.fromEntries(chosen.map(({ item, subject }) => [item.subject, subject])),
    leakProbes: [],
    keyPaths: [file],
    isFilteredByName: true,
    isSolvable: true,
    warnings: [...environmentCaveats(chosen, loader.imageFaults), ...caveats, ...warnings],
    defaults: { arms: ['native'] },
  };
}
