import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, join, posix, relative, resolve } from 'node:path';
import { uniq } from 'es-toolkit';
import { readDocument } from '../../base/document.js';
import { InputError } from '../../base/input-error.js';
import { textOf } from '../../base/json.js';
import { known } from '../../base/lists.js';
import { isFolder } from '../../base/paths.js';
import { resolveCommit } from '../../base/repository.js';
import { displayPath, readTextFile } from '../../base/text-file.js';
import {
  REPOSITORY_SUBJECT,
  type Item,
  type LoadedItems,
  type Subject,
  type Tested,
} from '../../domain/item.js';
import { isSetupFile } from '../../runtime/sandbox/exclusions.js';
import { storeFiles } from '../../runtime/sandbox/snapshot.js';
import type { SubjectFile } from '../../runtime/sandbox/subject-files.js';
import { splitFrontMatter } from '../../runtime/setup/front-matter.js';
import { filesAt } from '../../runtime/setup/home.js';
import type { Project } from '../../storage/project/project.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { BY_BEHAVIOURS } from '../behaviours/grader.js';
import type { Unsupported } from '../selection.js';
import { pathInside, sourceInfo, WITH_ARM } from './cases.js';
import {
  evalIdOf,
  isTriggerFile,
  readEvals,
  readTriggers,
  type SkillEval,
  type Trigger,
} from './skill-files.js';

/** Where `assay generate --behaviours` puts a skill's triggers. */
export const triggerFileOf = (skill: string) => `assay/triggers/${skill}.json`;

/** Some cases list these as inputs, which would give the skill to the arm without it. */
const OF_THE_SKILL = /^(SKILL\.md$|(references|scripts)(\/|$))/;

export interface SkillRequest {
  folder: string;
  /** One file of cases, in place of all that the skill has. */
  file?: string;
  commit?: string;
}

async function readSkill({ root }: Project, folder: string): Promise<Tested> {
  const main = join(folder, 'SKILL.md');
  if (!existsSync(main))
    throw new InputError(
      `--skill: there is no ${displayPath(main)}. Give the folder that holds the skill's SKILL.md.`,
    );

  const name = textOf(splitFrontMatter(main, await readTextFile(main)).fields.name) || basename(folder);
  if (/[/\\:]|^\.\.?$/.test(name))
    throw new InputError(`the name "${name}" cannot name a skill. Use letters, digits and hyphens.`, {
      file: displayPath(main),
    });

  const places = [relative(root, folder), ...['.claude', '.agents'].map((top) => `${top}/skills/${name}`)];
  const isInProject = places.some(
    (path) => !path.startsWith('..') && isSetupFile(path) && existsSync(join(root, path)),
  );
  return { kind: 'skill', name, folder: realpathSync(folder), isInProject, withheldTools: [] };
}

async function readCases({ root }: Project, { name }: Tested, { folder, file }: SkillRequest) {
  const own = join(folder, 'evals');
  const beside = isFolder(own)
    ? readdirSync(own)
        .filter((each) => each.endsWith('.json'))
        .sort()
    : [];
  const found = [...beside.map((each) => join(own, each)), join(root, triggerFileOf(name))].filter(
    existsSync,
  );
  const cases: { evals: SkillEval[]; triggers: Trigger[] } = { evals: [], triggers: [] };

  for (const path of file ? [file] : found) {
    const document = await readDocument(path);
    if (isTriggerFile(document)) cases.triggers.push(...readTriggers(document));
    else if (path === file || basename(path) === 'evals.json') cases.evals.push(...readEvals(document));
  }
  if (cases.evals.length + cases.triggers.length > 0) return cases;

  throw new InputError(
    `The skill "${name}" has no cases. Put evals.json or a trigger file in ${displayPath(own)}, name one elsewhere with --set, or draft triggers with "assay generate --behaviours".`,
  );
}

function evalItem(
  skill: string,
  { prompt, statements, isWanted }: SkillEval,
  id: string,
  subject: string,
): Item {
  return {
    id,
    cls: 'eval',
    prompt,
    subject,
    produces: 'patch',
    grader: 'expectations',
    key: statements,
    evidence: [],
    behaviours: [
      { ...(isWanted ? { id: 'uses-skill' } : { id: 'leaves-skill', never: true }), skill, arms: [WITH_ARM] },
    ],
  };
}

function triggerItem(skill: string, trigger: Trigger, id: string, subject: string): Item {
  const { query, should_trigger: isWanted } = trigger;

  return {
    id,
    cls: isWanted ? 'should-trigger' : 'should-not-trigger',
    prompt: query,
    subject,
    produces: 'answer',
    grader: BY_BEHAVIOURS,
    key: null,
    evidence: [],
    trigger: { skill, isWanted },
    behaviours: [
      { ...(isWanted ? { id: 'fires' } : { id: 'stays-quiet', never: true }), skill, arms: [WITH_ARM] },
    ],
  };
}

/** A case's input files, at their paths from the skill's folder; or the first that it does not have. */
async function inputsOf(folder: string, paths: string[]): Promise<SubjectFile[] | string> {
  const files: SubjectFile[] = [];

  for (const path of paths) {
    const found = known([pathInside(folder, path), pathInside(folder, 'evals', path)]).find(existsSync);
    if (found === undefined || posix.normalize(path).startsWith('..') || posix.isAbsolute(path)) return path;
    files.push(...(await filesAt(found, posix.normalize(path))));
  }
  return files.filter(({ path }) => !OF_THE_SKILL.test(path));
}

export async function loadSkill(project: Project, request: SkillRequest): Promise<LoadedItems> {
  const tested = await readSkill(project, resolve(request.folder));
  const { name, folder, isInProject } = tested;
  const { evals, triggers } = await readCases(project, tested, request);
  const commit = isInProject ? await resolveCommit(project.root, request.commit ?? 'HEAD') : null;

  const subjects: Record<string, Subject> = {};
  async function subjectWith(files: SubjectFile[]): Promise<string> {
    if (commit !== null && files.length === 0) return REPOSITORY_SUBJECT;

    const id = await storeFiles(project, files);
    const inputs = await treeFolder(project, id);
    subjects[id] =
      commit === null ? { kind: 'folder', folder: inputs } : { kind: 'commit', commit, overlay: inputs };
    return id;
  }

  const items: Item[] = [];
  const unsupported: Unsupported[] = [];
  for (const [index, each] of evals.entries()) {
    const id = `eval-${evalIdOf(each, index)}`;
    const inputs = await inputsOf(folder, each.files);

    if (typeof inputs === 'string')
      unsupported.push({ id, reason: `needs the file ${inputs}, which is not in the skill's folder` });
    else if (each.statements.length === 0)
      unsupported.push({ id, reason: 'has no expectation or expected output' });
    else items.push(evalItem(name, each, id, await subjectWith(inputs)));
  }

  const subject = await subjectWith([]);
  items.push(...triggers.map((each, index) => triggerItem(name, each, `trigger-${index + 1}`, subject)));

  const writers = uniq(known(triggers.map(({ written_by: model }) => model)));
  const caveats = writers.map(
    (model) => `The model ${model} wrote trigger prompts, and said which should trigger the skill.`,
  );
  return {
    source: sourceInfo(project, tested, items, unsupported, caveats),
    items,
    subjects,
    leakProbes: [],
    keyPaths: request.file ? [folder, realpathSync(request.file)] : [folder],
    tested,
  };
}
