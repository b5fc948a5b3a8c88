import { InputError } from '../../base/input-error.js';
import type { RunOptions } from '../../domain/run-options.js';
import type { Isolation } from '../../domain/sandbox.js';
import type { Project } from '../../storage/project/project.js';
import { probeBubblewrap } from './bubblewrap.js';

/** The strongest isolation that is allowed and works here. When code will run, a fallback to `copy` needs consent. */
export async function chooseIsolation(
  project: Project,
  options: Pick<RunOptions, 'sandbox' | 'yes'>,
  runsCode: boolean,
) {
  const asked = project.config.sandbox.isolation ?? 'auto';
  const chosen = (isolation: Isolation, ...warnings: string[]) => ({ isolation, warnings });
  if (options.sandbox === false) return chosen('none');
  if (asked === 'copy') return chosen('copy');

  const probe = await probeBubblewrap();
  if (!('problem' in probe)) return chosen('namespace');
  if (asked === 'namespace') {
    throw project.errorAt(['sandbox', 'isolation'], `${probe.problem}. Fix that, or choose "copy".`);
  }

  if (runsCode && !options.yes) {
    throw new InputError(
      `There is no namespace isolation here: ${probe.problem}. An agent's shell, the project's hooks and a task's checks would run with your rights. To consent, give --yes or set "sandbox.isolation" to "copy".`,
    );
  }
  return chosen('copy', `Agents run in private copies, not namespaces: ${probe.problem}.`);
}
