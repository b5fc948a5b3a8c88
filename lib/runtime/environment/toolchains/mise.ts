import { parse } from 'smol-toml';
import { objectOf, textOf } from '../../../base/json.js';
import type { ProjectFiles } from '../project-files.js';

/** asdf's names for tools that mise knows by another. */
const ALIASES: Record<string, string> = { nodejs: 'node', golang: 'go' };

/**
 * The variables that make mise choose a commit's versions. It cannot be asked in the snapshot, since it reads no
 * configuration in a folder that the user has not trusted.
 */
export function misePins(files: ProjectFiles): Record<string, string> {
  const listed = [...files.text('.tool-versions').matchAll(/^(\w+)[ \t]+(\S+)/gm)].map(([, ...pin]) => pin);
  const configured = ['.config/mise.toml', '.mise.toml', 'mise.toml']
    .flatMap((path) => Object.entries(objectOf(files.parsed(path, parse).tools)))
    .map(([tool, pin]) => [tool, textOf([pin].flat()[0]) || textOf(objectOf(pin).version)]);

  return Object.fromEntries(
    [...listed, ...configured]
      .filter(([tool = '', version = '']) => /^\w+$/.test(tool) && /^[\w.+-]+$/.test(version))
      .map(([tool = '', version = '']) => [`MISE_${(ALIASES[tool] ?? tool).toUpperCase()}_VERSION`, version]),
  );
}
