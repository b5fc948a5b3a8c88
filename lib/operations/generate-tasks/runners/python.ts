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

  const parts = (await loadSyntax())(path, text, (root) =>
    childrenOf(root).map((node) => {
      const definition = fieldOf(node, 'definition') ?? node;
      return {
        name: fieldOf(definition, 'name')?.text ?? '',
        bases: childrenOf(fieldOf(definition, 'superclasses'))
          .map((base) => base.text)
          .filter((base) => base !== 'object'),
        isCollected: /test|case/i.test(definition.text.replace(/:[^]*/, '')),
        hasTests: /\bdef test/.test(node.text),
        matters: matters(excerptOf(path, node)),
      };
    }),
  );

  // A class has the tests of its bases, which come before it. A mixin cannot be run by itself.
  for (const part of parts)
    for (const base of parts.filter(({ name }) => part.bases.includes(name))) {
      part.hasTests ||= base.hasTests;
      part.isCollected ||= base.isCollected;
      part.matters ||= base.matters;
    }
  const inherited = parts.flatMap(({ bases }) => bases);
  // pytest runs nothing when it is given one name that it does not collect, such as a helper's with a `test_` method.
  return parts
    .filter((part) => part.name && part.isCollected && part.hasTests && part.matters)
    .filter(({ name, bases }) => bases.length > 0 || name.startsWith('Test') || !inherited.includes(name))
    .map(({ name }) => name);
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
