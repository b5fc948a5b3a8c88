import { posix } from 'node:path';
import { uniq } from 'es-toolkit';
import { captured } from '../../../base/lists.js';
import { shellWord } from '../../../base/shell.js';
import { withFiles } from '../../../sources/tasks/test-files.js';
import { filesIn, inFolder, JSON_REPORT, type Runner } from './runner.js';

export const go: Runner = {
  manifests: ['go.mod'],

  async checks(selection) {
    const { tree, folder, files } = selection;
    const texts = await Promise.all(files.map((path) => tree.text(path)));
    const tests = uniq(captured(texts.join('\n'), /^func ((?:Test|Example|Fuzz)\w*)\(/gm));
    if (tests.length === 0) return [];

    const packages = uniq(
      filesIn(selection).map((path) => `./${posix.dirname(path)}`.replace(/^\.\/\.$/, '.')),
    );
    const command = `go test -json -vet=off -run ${shellWord(`^(${tests.join('|')})$`)} {files} > ${JSON_REPORT}`;
    return [inFolder(folder, withFiles(command, packages), JSON_REPORT)];
  },
};
