import { posix } from 'node:path';
import { uniq } from 'es-toolkit';
import { shellWord } from '../../../base/shell.js';
import { filesIn, inFolder, printingInto, TEXT_REPORT, type Runner } from './runner.js';

export const cargo: Runner = {
  manifests: ['Cargo.toml'],

  async checks(selection) {
    const { tree, folder } = selection;
    const manifest = await tree.text(posix.join(folder, 'Cargo.toml'));
    const hasLibrary = tree.files.has(posix.join(folder, 'src/lib.rs')) || /^\[lib\]/m.test(manifest);

    const targets = filesIn(selection).map((path) => {
      if (!path.startsWith('tests/'))
        return hasLibrary && !/^src\/(main\.rs|bin\/)/.test(path) ? '--lib' : '--bins';

      const name = /^tests\/([^/]+?)(\.rs|\/main\.rs)$/.exec(path)?.[1];
      // A manifest that lists its tests may give them any names.
      return name === undefined || /^\[\[test\]\]/m.test(manifest) ? '--tests' : `--test ${shellWord(name)}`;
    });

    const command = `cargo test --no-fail-fast ${uniq(targets).join(' ')}`;
    const commands = /^\[features\]/m.test(manifest) ? [command, `${command} --all-features`] : [command];
    return commands.map((each) => inFolder(folder, printingInto(each), TEXT_REPORT));
  },
};
