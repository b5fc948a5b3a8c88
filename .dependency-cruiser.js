/** The order of `lib/`. A file may import from its own entry and from earlier ones, types included. */
const ORDER = [
  'base',
  'domain',
  'storage/{store,runs,project}',
  'runtime/{models,bm25,sandbox,setup,environment,gateway,backends,agents}',
  'sources/{source.ts,selection.ts,judge,matching,behaviours,extensions,questions,tasks,datasets,skills,harbor,swebench,table.ts}',
  'results/{analysis,report,records,canary}',
  'engine/{cell,planner}',
  'operations/{verify,generate-questions,generate-tasks,generate-behaviours,import-answers,regrade,audit,gc,init,doctor,context,view,export}',
];

const entries = ORDER.flatMap((line) => {
  const [layer, parts] = line.split(/\/\{|\}/);
  return parts ? parts.split(',').map((part) => `${layer}/${part}`) : layer;
});
const inLib = (names) => `^lib/(${names.join('|')})(/|$)`;

const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

const layerRules = entries
  .slice(0, -1)
  .map((entry, index) =>
    forbid(
      'layer-order',
      `lib/${entry} may import only what comes before it in ORDER. Move what it needs down, or pass it in.`,
      { path: inLib([entry]) },
      { path: inLib(entries.slice(index + 1)) },
    ),
  );

export default {
  forbidden: [
    ...layerRules,
    forbid('unlisted', 'Add this folder to ORDER.', {}, { path: '^lib/', pathNot: inLib(entries) }),
    forbid('cycle', 'Move what both files need into a third.', {}, { circular: true }),
    forbid(
      'lib-alone',
      'lib and programs know nothing of Temporal, or of the code that calls them.',
      { path: '^(lib|programs)/' },
      { path: '^(client|worker|workflows|activities)/|@temporalio/' },
    ),
    forbid(
      'programs-apart',
      'Programs are started, not imported.',
      { path: '^lib/' },
      { path: '^programs/' },
    ),
    forbid(
      'one-way',
      'Imports point one way: client, worker, workflows and activities, lib.',
      { path: '^(worker|workflows|activities)/' },
      { path: '^client/' },
    ),
    forbid(
      'one-way',
      'Imports point one way: client, worker, workflows and activities, lib.',
      { path: '^(workflows|activities)/' },
      { path: '^worker/' },
    ),
    forbid(
      'workflows-domain',
      'Of lib, workflows import only domain.',
      { path: '^workflows/' },
      { path: '^lib/(?!domain/)' },
    ),
    forbid(
      'workflows-pure',
      'Workflows import only the types of activities.',
      { path: '^workflows/' },
      { path: '^activities/', dependencyTypesNot: ['type-only'] },
    ),
  ],
  options: { tsPreCompilationDeps: true, doNotFollow: { path: 'node_modules' } },
};
