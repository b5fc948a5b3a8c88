import { InputError } from '../../base/input-error.js';
import type { EnvironmentConfig } from '../../domain/environment.js';
import type { Image, Isolation } from '../../domain/sandbox.js';
import { withSandbox } from '../sandbox/sandbox.js';
import type { Detected } from './detect.js';
import type { Wanted } from './toolchains/find.js';

/** The tools of a snapshot. Those of an ecosystem are needed only if it is among those that Assay itself installs. */
export function toolsWanted(
  detected: Detected[],
  config: EnvironmentConfig,
  installed: Detected[],
): Wanted[] {
  const ofEcosystems = detected.flatMap(({ name, tools }) =>
    tools.map((tool) => ({
      ...tool,
      isOptional: !installed.some((other) => other.name === name) || tool.isOptional,
      because: `this project is built with ${name}`,
      otherwise: `leave ${name} out of "environment.ecosystems"`,
    })),
  );
  const listed = (config.tools ?? []).map((name) => ({
    name,
    because: '"environment.tools" names it',
    otherwise: 'remove it from there',
  }));
  return [...ofEcosystems, ...listed];
}

/** Throws unless an image has every tool that is needed. */
export async function requireInImage(isolation: Isolation, image: Image, wanted: Wanted[]): Promise<void> {
  const needed = wanted.filter(({ isOptional }) => !isOptional);
  if (needed.length === 0) return;

  const listMissing = 'for name; do command -v "$name" > /dev/null || echo "$name"; done';
  const { stdout } = await withSandbox({ isolation, image, snapshot: null, network: 'none' }, (sandbox) =>
    sandbox.run({ argv: ['sh', '-c', listMissing, 'sh', ...needed.map(({ name }) => name)] }),
  );

  const missing = needed.find(({ name }) => stdout.split('\n').includes(name));
  if (!missing) return;
  throw new InputError(
    `The image of ${image.name} has no "${missing.name}", and ${missing.because}. Add it with "environment.dockerfile", or ${missing.otherwise}.`,
  );
}
