import { posix } from 'node:path';
import { uniq } from 'es-toolkit';
import { shellWord } from '../../../base/shell.js';
import { loadSyntax } from '../../../base/syntax.js';
import { withFiles } from '../../../sources/tasks/test-files.js';
import { testCasesIn } from '../code/test-cases.js';
import { filesIn, inFolder, JSON_REPORT, type Runner } from './runner.js';

export const go: Runner = {
  manifests: ['go.mod'],

  async checks(selection) {
    const { tree, folder, files, slow, matters } = selection;
    if (!tree.files.has(posix.join(folder, 'go.mod'))) return [];

    const readSyntax = await loadSyntax();
    const cases = files.map(async (path) =>
      readSyntax(path, await tree.text(path), (root) => testCasesIn(path, root)),
    );
    const all = (await Promise.all(cases)).flat();

    const wanted = all.filter((test) => !slow.has(test.name) || matters(test));
    const tests = uniq((wanted.length > 0 ? wanted : all).map(({ name }) => name));
    if (tests.length === 0) return [];

    const packages = uniq(
      filesIn(selection).map((path) => `./${posix.dirname(path)}`.replace(/^\.\/\.$/, '.')),
    );
    const command = `go test -json -vet=off -run ${shellWord(`^(${tests.join('|')})$`)} {files} > ${JSON_REPORT}`;
    return [inFolder(folder, withFiles(command, packages), JSON_REPORT)];
  },
};
