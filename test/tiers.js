/** Test files that run apart from their neighbours, to keep `npm test` under five minutes and CI under forty. */

/** Tests of `lib/` that start many processes, or simulate many runs. `npm run test:system` runs them, and `npm test` does not. */
export const WITH_SYSTEM = [
  'engine/planner/setups',
  'operations/generate-tasks/from-commit',
  'operations/generate-tasks/planted-bugs',
  'operations/generate-tasks/writer',
  'operations/verify/commands',
  'results/analysis/simulation',
  'results/records/filing',
  'run/swebench',
  'runtime/agents/faults',
  'runtime/environment/install',
  'runtime/environment/toolchains',
  'sources/extensions/faults',
  'sources/tasks/grader',
  'sources/tasks/host-faults',
  'sources/tasks/work',
];

/** Left out when `ASSAY_TEST_SHORT` is set, as `.ci/run` does unless it is given `--all`. */
export const LONG = [
  'containers/runs',
  'ecosystems/runners',
  'peers/atif',
  'peers/graph-databases',
  'peers/harbor-export',
  'peers/phoenix',
  'real-agents/behaviours',
  'real-agents/harmful-edits',
  'real-agents/login',
  'real-agents/native-work',
  'real-agents/plugin-eval',
  'real-agents/server-tools',
  'real-agents/settings',
  'real-agents/skills',
  'real-agents/storage',
  'real-agents/subagents',
  'system/behaviours',
  'system/extending-manual',
  'system/host-faults',
  'system/ingest',
  'system/large',
  'system/large-work',
  'system/shipped-tasks',
];
