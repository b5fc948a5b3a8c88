import { childrenOf, fieldOf, loadSyntax } from '../../../base/syntax.js';
import { withFiles } from '../../../sources/tasks/test-files.js';
import { excerptOf } from '../code/lines.js';
import { inFolder, printingInto, TEXT_REPORT, XML_REPORT, type Runner, type Selection } from './runner.js';

const MOST_TESTS_RUN_WHOLE = 100;
const SETTINGS =
  /(^|\/)(pyproject\.toml|setup\.(cfg|py)|tox\.ini|\.?pytest\.(ini|toml)|conftest\.py|[^/]*requirements[^/]*\.txt)$|^requirements\//;

/** The classes and functions of a file that are to run. Empty for all of them. */
async function partsToRun(path: string, { tree, matters }: Selection): Promise<string[]> {
  const text = await tree.text(path);
  if ((text.match(/\bdef test/g)?.length ?? 0) <= MOST_TESTS_RUN_WHOLE) return [];

  return (await loadSyntax())(path, text, (root) =>
    childrenOf(root)
      .filter((node) => /\bdef test/.test(node.text) && matters(excerptOf(path, node)))
      .flatMap((node) => fieldOf(fieldOf(node, 'definition') ?? node, 'name')?.text ?? []),
  );
}

export const python: Runner = {
  // The environment is the root's, and the runners find a package's own settings by themselves.
  manifests: [],

  async checks(selection) {
    const { tree, files } = selection;
    const chosen = await Promise.all(
      files.map(async (path) => ({ path, parts: await partsToRun(path, selection) })),
    );
    const named = (nameOf: (path: string) => string, joint: string) =>
      chosen.flatMap(({ path, parts }) =>
        parts.length > 0 ? parts.map((part) => nameOf(path) + joint + part) : nameOf(path),
      );

    const read = [...[...tree.files.keys()].filter((path) => SETTINGS.test(path)), ...files];
    await tree.load(read);
    const text = (await Promise.all(read.map((path) => tree.text(path)))).join('\n');

    const flags = `-q -p no:cacheprovider${/addopts[^]{0,400}--cov/.test(text) ? ' --no-cov' : ''} --maxfail=0 --continue-on-collection-errors`;
    const pytest = withFiles(
      `python3 -m pytest ${flags} --junitxml=${XML_REPORT} {files}`,
      named(String, '::'),
    );
    const modules = named((path) => path.replace(/\.py$/, '').replaceAll('/', '.'), '.');
    const unittest = printingInto(withFiles('python3 -m unittest --verbose --buffer {files}', modules));

    const checks = [inFolder('.', pytest, XML_REPORT), inFolder('.', unittest, TEXT_REPORT)];
    if (!/\b(unittest|TestCase)\b/.test(text)) return checks.slice(0, 1);
    return /\bpytest\b|^def test/m.test(text) ? checks : checks.reverse();
  },
};
