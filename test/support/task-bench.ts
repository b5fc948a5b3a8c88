import type * as z from 'zod';
import type { Grade, Judge } from '../../lib/domain/grading.js';
import { probeBubblewrap } from '../../lib/runtime/sandbox/bubblewrap.js';
import { makePatch } from '../../lib/runtime/sandbox/patch.js';
import { storeSnapshot } from '../../lib/runtime/sandbox/snapshot.js';
import { listSubject } from '../../lib/runtime/sandbox/subject-files.js';
import { inFreshSandbox, workspaceFromStorage } from '../../lib/sources/tasks/check/workspace.js';
import { taskGrader } from '../../lib/sources/tasks/grader.js';
import { taskKeySchema } from '../../lib/sources/tasks/key.js';
import { loadTier } from '../../lib/sources/tasks/load.js';
import { proveCheck } from '../../lib/sources/tasks/proof.js';
import { openProject } from '../../lib/storage/project/project.js';
import { writeFiles, type Files } from './scratch.js';

export const NODE_CHECK =
  'node --test --test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=report.xml';

export function nodeTest(name: string, module: string, expression: string): string {
  return [
    "const assert = require('node:assert');",
    `const subject = require('${module}');`,
    `require('node:test')('${name}', () => assert.ok(${expression}));`,
  ].join('\n');
}

/** A task in the quick tier. `files` are under its own folder, such as `fixture/a.js`. */
export function taskFiles(name: string, frontMatter: string[], files: Files = {}): Files {
  const own = Object.entries(files).map(
    ([path, content]) => [`assay/tasks/quick/${name}/${path}`, content] as const,
  );
  const spec = ['---', ...frontMatter, '---', `# Task: Do ${name}`, '', 'Make add add.'].join('\n');
  return { [`assay/tasks/quick/${name}-spec.md`]: spec, ...Object.fromEntries(own) };
}

export const RIGHT_ADD = 'exports.add = (a, b) => a + b;\n';

export const ADDING_TASK: Files = {
  'fixture/add.js': 'exports.add = (a, b) => a - b;\n',
  'checks/add.test.js': nodeTest('adds two numbers', '../add.js', 'subject.add(2, 3) === 5'),
  'solution/add.js': RIGHT_ADD,
};

/** A judge that gives each reply in turn, and none once they run out. */
export function scriptedJudge(replies: unknown[], samples = 1): Judge & { prompts: string[] } {
  const prompts: string[] = [];

  function ask<T>(prompt: string, schema: z.ZodType<T>): Promise<T | null> {
    return Promise.resolve(schema.safeParse(replies[prompts.push(prompt) - 1]).data ?? null);
  }
  return { samples, prompts, ask };
}

/** A judge's reply with one finding for each rubric. */
export function rubricReply(verdicts: Record<string, string>, evidence: string) {
  const findings = (verdict: string) => [
    { criterion: 'The first', evidence, reasoning: 'It shows.', verdict },
  ];
  return {
    rubrics: Object.entries(verdicts).map(([name, verdict]) => ({ name, findings: findings(verdict) })),
  };
}

/** One task of a repository, ready to be proved and graded in real sandboxes with no Temporal. */
export async function openTask(root: string, name: string) {
  const project = await openProject({ repo: root });
  const { items, subjects } = await loadTier(project, 'full');
  const item = items.find(({ id }) => id === name);
  const subject = subjects[item?.subject ?? ''];
  if (!item || !subject) throw new Error(`There is no task ${name}.`);

  const snapshot = await storeSnapshot(project, (await listSubject(root, subject)).files);
  const isolation = 'path' in (await probeBubblewrap()) ? 'namespace' : 'copy';
  const workspace = workspaceFromStorage(project, { isolation, snapshot, packages: item.packages });
  const key = taskKeySchema.parse(item.key);

  async function prove() {
    if (!key.check) throw new Error(`The task ${name} has no check.`);
    const proof = await proveCheck(key, key.check, { workspace, seconds: key.seconds });
    if ('tests' in proof) key.check.tests = proof.tests;
    return proof;
  }

  /** Grades an agent that writes `files` and then runs `script`. */
  const grade = async (files: Files, script = 'true', judge: Judge | null = null): Promise<Grade> => {
    const { patch, notes } = await inFreshSandbox(workspace, async (sandbox) => {
      writeFiles(sandbox.outside.workspace, files);
      const { exitCode, stderr } = await sandbox.run({ argv: ['sh', '-ec', script] });
      if (exitCode !== 0) throw new Error(stderr);
      return makePatch({
        isolation,
        snapshot: await workspace.tree(snapshot),
        workspace: sandbox.outside.workspace,
        expected: await taskGrader.expectedFiles?.(item, (id) => workspace.tree(id)),
      });
    });
    const submission = { item: { ...item, key }, answer: 'Done. All tests pass.', patch, transcript: [] };
    const graded = await taskGrader.grade(submission, { judge, workspace });
    return { ...graded, notes: [...notes, ...(graded.notes ?? [])] };
  };
  return { item, key, prove, grade };
}
