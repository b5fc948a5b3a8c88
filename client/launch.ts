import { parseRunOptions, type RunOptions } from '../lib/domain/run-options.js';
import type { Project } from '../lib/storage/project/project.js';
import { usesExternalService } from '../worker/connection.js';
import { ownQueue } from '../worker/fingerprint.js';
import { endSpareWorker, startSpareWorker } from '../worker/service.js';
import { openLink, withLink } from './link.js';
import { EXIT, note, print, printJson } from './terminal.js';

export type RunFlags = RunOptions & { json?: boolean };

async function plan(project: Project, options: RunOptions) {
  const [{ preflight }, briefing] = await Promise.all([
    import('../lib/engine/planner/preflight.js'),
    import('./briefing.js'),
  ]);
  return { checked: await preflight(project, options, note), ...briefing };
}

async function showPlan(project: Project, options: RunOptions, json?: boolean): Promise<number> {
  const { checked, describePreflight, preflightJson } = await plan(project, options);

  if (json) printJson(preflightJson(checked));
  else print(describePreflight(checked));
  return EXIT.done;
}

async function planAndAsk(project: Project, options: RunOptions) {
  const { checked, describePreflight, confirmSpend } = await plan(project, options);

  note(describePreflight(checked));
  await confirmSpend(checked, options);
  return checked;
}

/**
 * Plans, confirms, starts and follows a run, and gives the exit code. Each stage's modules are imported only when
 * needed, so that loading overlaps with the worker's start-up.
 */
export async function launchRun(project: Project, { json, ...flags }: RunFlags): Promise<number> {
  const options = parseRunOptions(flags, 'assay run');
  process.on('SIGINT', () => process.exit(EXIT.interrupted));
  if (options.preflightOnly) return showPlan(project, options, json);

  // No early worker without a configuration: the folder may be the wrong one, and a refused run must leave no files.
  const startsAhead = !usesExternalService() && project.configFiles.length > 0;
  const spare = startsAhead ? await startSpareWorker(project.stateDir, ownQueue(project)) : undefined;
  const checked = await planAndAsk(project, options).catch((error: unknown) => {
    endSpareWorker(project.stateDir, spare);
    throw error;
  });

  const queue = ownQueue(project, checked.plan);
  return withLink(openLink(project, { queue, replace: true, spare, onNote: note }), async (link) => {
    const [{ commitAndStart }, { followRun }] = await Promise.all([
      import('./start.js'),
      import('./follow-run.js'),
    ]);
    const starting = commitAndStart(project, link, checked, options);
    return followRun(project, link, checked.run, { ...options, json }, starting);
  });
}
