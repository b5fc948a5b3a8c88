import { posix } from 'node:path';
import { groupBy } from '../../../base/lists.js';
import { languageNameOf, type LanguageName } from '../../../base/syntax.js';
import { withFiles } from '../../../sources/tasks/test-files.js';
import { cargo } from './cargo.js';
import { go } from './go.js';
import { javascript } from './javascript.js';
import { jvm } from './jvm.js';
import { python } from './python.js';
import type { CheckFields, Runner, Selection } from './runner.js';

const RUNNERS: Record<LanguageName, Runner> = { javascript, python, go, rust: cargo, java: jvm };
const MOST_PACKAGES = 2;

function runnerOf(path: string): Runner | undefined {
  const language = path.endsWith('.kt') ? 'java' : languageNameOf(path);
  return language && RUNNERS[language];
}

function packageOf(path: string, { manifests }: Runner, { tree }: Pick<Selection, 'tree'>): string {
  let folder = posix.dirname(path);
  // A manifest among the tests is data, or only sets the type of their modules.
  const isPackage = () =>
    !/(^|\/)(tests?|__tests__)(\/|$)/.test(folder) &&
    manifests.some((name) => tree.files.has(posix.join(folder, name)));

  while (folder !== '.' && !isPackage()) folder = posix.dirname(folder);
  return folder;
}

/** Commands that may run these tests, the likeliest first. Each runs those of one package. */
export async function checksFor(
  tests: Omit<Selection, 'folder'>,
  given: CheckFields,
): Promise<CheckFields[]> {
  if (given.check !== undefined)
    return [{ check: withFiles(given.check, tests.files), check_report: given.check_report }];

  const packages = [...groupBy(tests.files, runnerOf)].flatMap(([runner, paths]) => {
    if (!runner) return [];

    const byFolder = groupBy(paths, (path) => packageOf(path, runner, tests));
    return [...byFolder].map(([folder, files]) => ({ runner, folder, files }));
  });
  const largest = packages.sort((a, b) => b.files.length - a.files.length).slice(0, MOST_PACKAGES);

  const checks: CheckFields[] = [];
  for (const { runner, folder, files } of largest)
    checks.push(...(await runner.checks({ ...tests, folder, files })));
  return checks;
}
