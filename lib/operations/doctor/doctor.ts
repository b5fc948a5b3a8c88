import { lastLines } from '../../base/last-lines.js';
import type { Isolation } from '../../domain/sandbox.js';
import { runCommand } from '../../sources/tasks/check/command.js';
import {
  inFreshSandbox,
  workspaceFromStorage,
  type WorkspacePlace,
} from '../../sources/tasks/check/workspace.js';
import type { Project } from '../../storage/project/project.js';
import { checkAgents, checkProviders } from './agents.js';
import { checkEnvironment } from './environment.js';
import { unlessFault, type Report } from './finding.js';
import { checkMachine } from './machine.js';

const TEST_SECONDS = 3600;
const RAISE_LIMIT = 'Raise that in "environment.limits".';
const ADD_TO_ENVIRONMENT =
  'If it passes by hand on the last commit, it needs the network, or more in "environment" of assay/config.json: a package in "setup", a program in "tools" or a variable in "env".';

export interface DoctorOptions {
  /** False to stop before the project's tests. */
  tests?: boolean;
  onFinding: Report;
  onNote?: (message: string) => void;
}

export interface TestRun {
  command: string;
  passed: boolean;
  seconds: number;
  output: string;
}

export interface Diagnosis {
  isolation: Isolation | null;
  ecosystems: string[];
  tests: TestRun | null;
}

/** Runs the project's tests as a task's check is run: in a fresh sandbox, with no network. */
async function runTests(
  project: Project,
  place: WorkspacePlace,
  options: DoctorOptions,
): Promise<TestRun | null> {
  const { onFinding: report, onNote } = options;
  const command = place.environment?.test;
  if (!command) {
    report({
      area: 'tests',
      level: 'warning',
      message: 'No test command was found. Give one in "environment.test".',
    });
    return null;
  }

  onNote?.(`Running "${command}" in the sandbox. Its output comes at the end; --no-tests leaves it out…`);
  const workspace = workspaceFromStorage(project, place);
  const started = performance.now();
  const { ending, summary, output, overLimit } = await inFreshSandbox(workspace, (sandbox) =>
    runCommand(sandbox, command, { workspace, seconds: TEST_SECONDS }),
  );
  const seconds = Math.round((performance.now() - started) / 100) / 10;

  const passed = ending === 'passed';
  const advice = passed ? '' : ` ${overLimit ? RAISE_LIMIT : ADD_TO_ENVIRONMENT}`;
  const message = `"${command}" ${summary}, in ${seconds} s.${advice}\n${lastLines(output, passed ? 6 : 40)}`;
  report({ area: 'tests', level: passed ? 'ok' : 'fault', message: message.trim() });
  return { command, passed, seconds, output };
}

/** Checks all that a run needs, going on after a fault wherever it can. It spends nothing. */
export async function diagnose(project: Project, options: DoctorOptions): Promise<Diagnosis> {
  const { onFinding: report, onNote } = options;
  const nothing = { isolation: null, ecosystems: [], tests: null };
  if (!(await checkMachine(project, report))) return nothing;

  const agents = await checkAgents(project, report);
  await checkProviders(project, report);

  const place = await unlessFault('environment', report, () =>
    checkEnvironment(project, agents, report, onNote),
  );
  if (!place) return nothing;

  const tests =
    options.tests === false
      ? null
      : await unlessFault('tests', report, () => runTests(project, place, options));
  return { isolation: place.isolation, ecosystems: place.environment?.ecosystems ?? [], tests };
}
