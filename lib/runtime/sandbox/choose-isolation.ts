import { InputError } from '../../base/input-error.js';
import { IMAGE_KEYS, type EngineName } from '../../domain/environment.js';
import type { RunOptions } from '../../domain/run-options.js';
import type { Isolation } from '../../domain/sandbox.js';
import type { Project } from '../../storage/project/project.js';
import { probeBubblewrap } from './bubblewrap.js';
import { findEngine, ImageUnavailable } from './container/engine.js';
import { capabilitiesOf } from './isolations.js';

export interface Confinement {
  isolation: Isolation;
  /** Given for an isolation that needs an image. */
  engine?: EngineName;
}

interface Choice extends Confinement {
  warnings: string[];
  /** Why namespaces are not used, when a container only stands in for them. */
  standsInFor?: string;
}

interface Options extends Pick<RunOptions, 'sandbox' | 'yes'> {
  /** The items come with images of their own. */
  needsContainers?: boolean;
}

/** When code will run, a fallback to `copy` needs consent. */
function copyInstead(problem: string, options: Options, runsCode: boolean): Choice {
  if (runsCode && !options.yes) {
    throw new InputError(
      `There is no namespace isolation here: ${problem}. An agent's shell, the project's hooks and a task's checks would run with your rights. To consent, give --yes or set "sandbox.isolation" to "copy".`,
    );
  }
  return { isolation: 'copy', warnings: [`Agents run in private copies, not namespaces: ${problem}.`] };
}

async function containersOnly({ config }: Project, options: Options): Promise<Choice> {
  if (options.sandbox === false)
    throw new InputError('These items run only in their own containers. Leave out --no-sandbox.');

  const found = await findEngine(config.sandbox.engine);
  if ('engine' in found) return { isolation: 'container', ...found, warnings: [] };
  throw new InputError(`These items run only in their own containers. ${found.problem}`);
}

async function choose(project: Project, options: Options, runsCode: boolean): Promise<Choice> {
  const { sandbox, environment } = project.config;
  const asked = sandbox.isolation ?? 'auto';
  if (options.needsContainers) return containersOnly(project, options);
  if (options.sandbox === false) return { isolation: 'none', warnings: [] };
  if (asked === 'copy') return { isolation: 'copy', warnings: [] };

  const imageKey = IMAGE_KEYS.find((key) => environment?.[key] !== undefined);
  if (asked === 'container' || (asked === 'auto' && imageKey)) {
    const found = await findEngine(sandbox.engine);
    if ('engine' in found) return { isolation: 'container', ...found, warnings: [] };
    throw project.errorAt(
      asked === 'auto' ? ['environment', imageKey ?? ''] : ['sandbox', 'isolation'],
      found.problem,
    );
  }

  const probe = await probeBubblewrap();
  if (!('problem' in probe)) return { isolation: 'namespace', warnings: [] };
  if (asked === 'namespace') {
    throw project.errorAt(
      ['sandbox', 'isolation'],
      `${probe.problem}. Fix that, or choose "container" or "copy".`,
    );
  }

  const found = await findEngine(sandbox.engine);
  if ('engine' in found)
    return { isolation: 'container', ...found, warnings: [], standsInFor: probe.problem };
  return copyInstead(probe.problem, options, runsCode);
}

/** Warnings about the parts of `environment` that an isolation cannot honour. */
function unhonoured({ config: { environment = {} } }: Project, isolation: Isolation): string[] {
  const { hasOwnRoot, limitsResources } = capabilitiesOf(isolation);
  const keys = [
    ...IMAGE_KEYS.filter((key) => !hasOwnRoot && environment[key] !== undefined),
    ...(!limitsResources && environment.limits ? ['limits'] : []),
  ];
  return keys.map((key) => `"environment.${key}" has no effect under "${isolation}" isolation.`);
}

/** Calls `use` with the strongest isolation that is allowed and works here, and again if that one's image cannot be had. */
export async function withIsolation<T>(
  project: Project,
  options: Options,
  runsCode: boolean,
  use: (confinement: Confinement) => Promise<T>,
): Promise<Confinement & { result: T; warnings: string[] }> {
  const attempt = async ({ isolation, engine, warnings }: Choice) => ({
    isolation,
    engine,
    result: await use({ isolation, engine }),
    warnings: [...warnings, ...unhonoured(project, isolation)],
  });

  const choice = await choose(project, options, runsCode);
  return attempt(choice).catch((error: unknown) => {
    if (choice.standsInFor === undefined || !(error instanceof ImageUnavailable)) throw error;
    const [reason = ''] = error.message.split('. ');
    return attempt(copyInstead(`${choice.standsInFor}, and ${reason}`, options, runsCode));
  });
}

/** The isolation for the user's own programs, when no agent runs. */
export async function chooseHostIsolation({ config }: Project): Promise<Isolation> {
  return config.sandbox.isolation === 'copy' || 'problem' in (await probeBubblewrap()) ? 'copy' : 'namespace';
}
