import { executionOf } from '../lib/plan/execution.js';
import { parseRunOptions, type RunOptions } from '../lib/plan/options.js';
import { commitRun, preflight } from '../lib/plan/preflight.js';
import type { Project } from '../lib/spec/project.js';
import { confirmSpend, describePreflight, preflightJson } from './briefing.js';
import { followRun } from './follow-run.js';
import { openLink, withLink } from './link.js';
import { startOrWake } from './start.js';
import { EXIT, note, print, printJson } from './terminal.js';

export type RunFlags = RunOptions & { json?: boolean };

/** Checks, asks, starts and follows a run, and gives the exit code. */
export async function launchRun(project: Project, { json, ...flags }: RunFlags): Promise<number> {
  const options = parseRunOptions(flags, 'assay run');
  process.on('SIGINT', () => process.exit(EXIT.interrupted));

  const checked = await preflight(project, options, note);
  if (options.preflightOnly) {
    if (json) printJson(preflightJson(checked));
    else print(describePreflight(checked));
    return EXIT.done;
  }

  note(describePreflight(checked));
  await confirmSpend(checked, options);

  return withLink(openLink(project, { replace: true, onNote: note }), async (link) => {
    const execution = await executionOf(project, await commitRun(checked), options, checked.projection);
    const starting = startOrWake(link, execution, checked.capUsd);
    return followRun(project, link, checked.run, { ...options, json }, starting);
  });
}
